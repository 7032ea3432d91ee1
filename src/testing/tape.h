/* One test's recording: what the models answered and what the unmocked functions gave, in order. */
#pragma once
#include "model/model.h"
#include "tool/dispatch.h"

enum tape_mode { TAPE_OFF, TAPE_RECORD, TAPE_REPLAY };

/* Zero it and set the fields above the line. */
struct tape {
    struct arena *arena;
    enum tape_mode mode;
    json *content; /* {"lines", "answers", "results"}; to replay, NULL if there is no recording */

    struct model_tap tap;
    size_t next_answer, next_line;
    struct error *fault; /* of a replay, where the model would have been told something else */
};

/* Puts the tape between every model and its callers. A tape that is off takes the earlier one out. */
void tape_insert(struct tape *tape, const struct catalog *catalog);

void tape_record_result(struct tape *tape, const json *started, const json *finished);

/* Gives the first unused result of this call. */
[[nodiscard]] struct error *tape_replay_result(struct tape *tape, struct arena *arena, const char *name,
                                               const json *arguments, const json **out);

/* Records what the user says; in a replay, refuses another line. */
[[nodiscard]] struct error *tape_note_line(struct tape *tape, const char *text);

/* In a replay, sets the fault unless this mocked result is one that the recorded answers were given for. */
void tape_check_mock(struct tape *tape, const json *finished);
