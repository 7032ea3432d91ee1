/*
 * The one way to run a function: is it offered to this caller, validate, bind the server's values, ask for approval,
 * count the attempt, record the intent, run under a deadline, then take out secrets, judge the result and cap it.
 */
#pragma once
#include "tool/rules.h"

enum { DISPATCH_MAX_ARGUMENT_BYTES = 1024 * 1024 };

struct dispatch;

/* Has one of the first three. Lives until on_done returns. */
struct tool_outcome {
    const json *result;
    const struct error *error;
    const char *question; /* nothing ran: the user must approve this first */

    struct findings findings; /* beside result */
    const char *terms;        /* beside question: a fingerprint of what would run, and where */
    const json *sign_in;      /* beside ERROR_AUTH_REQUIRED: what auth_sign_in gives. For the user, never the model */
    const json *trace;
    int64_t duration_ms;
    struct tool_exchange exchange;
};

/* Everything is borrowed until on_done. */
struct dispatch_request {
    const struct tool_runtime *runtime;
    const struct function *function;
    const json *arguments;
    const struct caller *caller;
    const char *call_id; /* optional: the model's, for the span */
    bool is_approved;
    const char *approved_terms; /* optional; if the terms are no longer these, the approval does not hold */
    bool wants_trace;
    /* For a call whose reply no model reads: one that plainly says that it failed becomes ERROR_TOOL_FAILED. */
    bool fails_on_error_reply;

    /*
     * Optional. Runs just before the function would, with the arguments that it would get. The function waits for
     * dispatch_proceed, so that the intent of a write can reach the disk first.
     */
    void (*record_intent)(void *user, struct dispatch *dispatch, const json *arguments);
    /* Runs once, and never from inside a call to this header. */
    void (*on_done)(void *user, const struct tool_outcome *outcome);
    void *user;
};

struct dispatch *dispatch_start(const struct dispatch_request *request);

/* With an error, the function does not run. */
void dispatch_proceed(struct dispatch *dispatch, const struct error *error);

/* Ends a read, or a write that has not started, with ERROR_CANCELLED. A started write runs on. */
void dispatch_interrupt(struct dispatch *dispatch);

/* Reads arguments as a model or a command line gives them. Empty text means no arguments. */
[[nodiscard]] struct error *dispatch_parse_arguments(struct arena *arena, struct slice text, json **out);

/* Sets "ok", and "result" or "error", with copies. */
void tool_outcome_describe(struct arena *arena, const struct tool_outcome *outcome, json *object);
