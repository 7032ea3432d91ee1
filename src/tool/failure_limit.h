/*
 * max_failures. A call is counted as a failure on disk before it runs, and taken back if it was none. So guesses that
 * run side by side, on several nodes or across a crash are all counted.
 */
#pragma once
#include "store/rows/function_failures.h"
#include "store/store.h"
#include "tool/tool.h"

/* Zero it and set the fields above the line. on_done runs once for each operation, later. */
struct failure_tally {
    struct arena *arena;
    const struct tool_runtime *runtime;
    const struct caller *caller;
    void (*on_done)(void *user, struct error *error); /* the error lives in arena */
    void *user;

    const struct function *function;
    LIST(const char *) subjects;
    struct failure_counts counts;
    struct store_job job;
};

/* False for a function with no limit, and for a caller that is nobody, such as the owner's test. */
bool failure_limit_applies(const struct function *function, const struct caller *caller);

/* Reads the caller's failures at every function. */
void failure_tally_read(struct failure_tally *tally);

/* As of the last read, or from before the last charge. */
int64_t failure_tally_left(const struct failure_tally *tally, const struct function *function);

/* Counts one failure. ERROR_FORBIDDEN where none is left. */
void failure_tally_charge(struct failure_tally *tally, const struct function *function);
void failure_tally_refund(struct failure_tally *tally);
