/* One test's recording: what the models answered and what the unmocked functions gave, in order. */
#pragma once
#include "model/model.h"
#include "tool/dispatch.h"

enum tape_mode { TAPE_OFF, TAPE_RECORD, TAPE_REPLAY };

/* Zero it and set the fields above the line. */
struct tape {
    struct arena *arena;
    enum tape_mode mode;
    json *content; /* {"answers": [...], "results": [...]}; to replay, NULL if there is no recording */

    struct model_tap tap;
    size_t next_answer;
};

/* Puts the tape between every model and its callers. A tape that is off takes the earlier one out. */
void tape_insert(struct tape *tape, const struct catalog *catalog);

void tape_record_result(struct tape *tape, const json *started, const json *finished);

/* Gives the first unused result of this call. */
[[nodiscard]] struct error *tape_replay_result(struct tape *tape, struct arena *arena, const char *name,
                                               const json *arguments, const json **out);
