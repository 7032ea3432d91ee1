/* What a hook delivers, and one attempt at delivering it. */
#pragma once
#include "hooks/hook.h"
#include "store/rows/deliveries.h"

/* What the hook's condition and arguments may read. */
struct caller delivery_caller(struct arena *arena, struct caller caller, const char *agent, const json *event_data);

/* A pending delivery without its body. */
struct delivery_row delivery_new(struct arena *arena, const struct hook *hook, const char *conversation,
                                 const struct caller *caller);

/* conversation is as the API shows it. */
struct slice delivery_body(struct arena *arena, const struct delivery_row *row, const json *conversation,
                           const json *event_data);

enum attempt_verdict {
    ATTEMPT_DELIVERED,
    ATTEMPT_WORTH_REPEATING,
    ATTEMPT_HOPELESS,
    ATTEMPT_UNKNOWN, /* a write may have taken effect */
};

/* Zero it and set the fields above the line. Keep it, and what it points to, until on_done, which runs once, later. */
struct attempt {
    struct arena *arena;
    const struct tool_runtime *runtime;
    const struct catalog *catalog;
    const struct delivery_row *row;
    void (*on_done)(void *user);
    void *user;
    bool wants_trace;

    enum attempt_verdict verdict;
    const struct error *error;
    int64_t retry_after_ms; /* what the receiver asked for, or 0 */
    const json *trace;      /* if wanted and anything was sent: {request, response?}, without secrets */
    const struct hook *hook;
    struct fetch *fetch;
    struct task task;
};

void attempt_start(struct attempt *attempt);

/* Gives up on a webhook, which is safe to repeat. A function's call runs on. */
void attempt_hurry(struct attempt *attempt);

/* When to try again after this many attempts, or 0 once the three days are over. jitter is from 0 to 1. */
int64_t delivery_retry_time(int64_t attempts, int64_t now, int64_t gives_up_at, int64_t retry_after_ms, double jitter);
