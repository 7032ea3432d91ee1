/* Where the time goes between the end of a caller's remark and the first sound of its answer. */
#pragma once
#include "base/json.h"

enum stage { STAGE_RECOGNITION, STAGE_MODEL, STAGE_SCENARIO, STAGE_TOOLS, STAGE_SYNTHESIS, STAGE_SERVER, STAGE_COUNT };

/* A zeroed one is stopped. */
struct stopwatch {
    bool is_running;
    enum stage stage;
    int64_t pause_ms;
    uint64_t since_ns, spent_ns[STAGE_COUNT];
};

/* pause_ms is the silence that has passed already. */
void stopwatch_start(struct stopwatch *watch, int64_t pause_ms);

/* Once there is a clause to say, nothing else delays the answer, so synthesis is the last stage. */
void stopwatch_enter(struct stopwatch *watch, enum stage stage);

/* The data of a voice.turn event. */
json *stopwatch_stop(struct stopwatch *watch, struct arena *arena);
