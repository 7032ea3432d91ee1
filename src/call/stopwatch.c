#include "call/stopwatch.h"

#include "base/metrics.h"

#include <uv.h>

METRIC(stage_time, METRIC_HISTOGRAM, "beseda_voice_stage_duration_seconds",
       "From the end of a caller's pause to the first audio of the answer.", {"stage"});

void stopwatch_start(struct stopwatch *watch, int64_t pause_ms)
{
    *watch = (struct stopwatch){
        .is_running = true, .stage = STAGE_RECOGNITION, .pause_ms = pause_ms, .since_ns = uv_hrtime()};
}

static void lap(struct stopwatch *watch)
{
    uint64_t now_ns = uv_hrtime();
    watch->spent_ns[watch->stage] += now_ns - watch->since_ns;
    watch->since_ns = now_ns;
}

void stopwatch_enter(struct stopwatch *watch, enum stage stage)
{
    if (!watch->is_running || watch->stage == STAGE_SYNTHESIS)
        return;
    lap(watch);
    watch->stage = stage;
}

json *stopwatch_stop(struct stopwatch *watch, struct arena *arena)
{
    enum { MILLISECOND_NS = 1000000 };
    static const char *const names[STAGE_COUNT] = {"recognition", "model", "scenario", "tools", "synthesis", "server"};
    lap(watch);
    watch->is_running = false;
    json *shares = json_new_object(arena);
    int64_t total_ms = watch->pause_ms;
    json_set_integer(arena, shares, "pause_ms", watch->pause_ms);
    for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
        int64_t spent_ms = (int64_t)((watch->spent_ns[stage] + MILLISECOND_NS / 2) / MILLISECOND_NS);
        json_set_integer(arena, shares, text_format(arena, "%s_ms", names[stage]), spent_ms);
        total_ms += spent_ms;
        if (watch->spent_ns[stage])
            METRIC_ADD(stage_time, (double)watch->spent_ns[stage] / 1e9, names[stage]);
    }
    json_set_integer(arena, shares, "total_ms", total_ms);
    return shares;
}
