/* The one way for a conversation to change hands. Planning can fail and changes nothing; applying cannot fail. */
#pragma once
#include "conversation/handover/responder.h"

enum { SWITCH_MAX_PER_INPUT = 6, SWITCH_MAX_ORIGINS = 16, SWITCH_MAX_DATA_BYTES = 64 * 1024 };

struct switch_plan {
    const struct responder *target;
    struct cue cue;
    bool leaves_way_back; /* switch_plan_back will then lead to the responder that is giving it away */
};

/* The target reads custom_data, which is NULL or an object, and is copied. The plan leaves a way back. */
[[nodiscard]] struct error *switch_plan_to(struct turn *turn, const char *name, const json *custom_data,
                                           struct switch_plan *out);

/* Takes the latest way back. state and data may be NULL, and are copied. */
[[nodiscard]] struct error *switch_plan_back(struct turn *turn, const char *state, const json *data,
                                             struct switch_plan *out);

/* Call in place of turn_finish: the target responds in this turn. One switch too many ends the conversation. */
void switch_apply(struct turn *turn, const struct switch_plan *plan);

/* Adds what came back with a return to the responder's own custom_data. */
void switch_keep_returned_data(struct turn *turn, const json *data);

/* Only records that the conversation is now with this responder. */
void switch_record(struct turn *turn, const struct responder *target);
