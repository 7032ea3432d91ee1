/* Errors are values in an arena, and NULL is success. Each layer adds what it knows; the boundary logs once. */
#pragma once
#include "base/text.h"

/* X(constant, public code, HTTP status) */
#define ERROR_CODES(X) \
    X(INVALID, "invalid_request", 400) \
    X(UNAUTHORIZED, "unauthorized", 401) \
    X(FORBIDDEN, "forbidden", 403) \
    X(NOT_FOUND, "not_found", 404) \
    X(METHOD_NOT_ALLOWED, "method_not_allowed", 405) \
    X(REQUEST_TIMEOUT, "request_timeout", 408) \
    X(CONFLICT, "conflict", 409) \
    X(CONVERSATION_ENDED, "conversation_ended", 409) \
    X(AGENT_INACTIVE, "agent_inactive", 409) \
    X(CANCELLED, "cancelled", 409) \
    X(VERSION_MISMATCH, "version_mismatch", 412) \
    X(TOO_LARGE, "too_large", 413) \
    X(RATE_LIMITED, "rate_limited", 429) \
    X(DAILY_LIMIT, "daily_limit", 429) \
    X(INTERNAL, "internal", 500) \
    X(UNAVAILABLE, "unavailable", 503) \
    X(INTERRUPTED, "interrupted", 503) \
    X(UNKNOWN_FUNCTION, "unknown_function", 404) \
    X(INVALID_ARGUMENTS, "invalid_arguments", 400) \
    X(AUTH_REQUIRED, "auth_required", 409) \
    X(DECLINED, "declined", 409) \
    X(BLOCKED_ADDRESS, "blocked_address", 502) \
    X(NETWORK, "network", 502) \
    X(TIMEOUT, "timeout", 504) \
    X(HTTP_STATUS, "http_status", 502) \
    X(TOOL_FAILED, "tool_failed", 502) \
    X(BAD_REPLY, "bad_reply", 502) \
    X(OUTCOME_UNKNOWN, "outcome_unknown", 502) \
    X(MODEL, "model_error", 502) \
    X(STEP_LIMIT, "step_limit", 502)

enum error_code {
#define X(constant, code, status) ERROR_##constant,
    ERROR_CODES(X)
#undef X
};

/* A check that finds several faults returns them as a list. */
struct error {
    enum error_code code;
    const char *message; /* names the cause and, where there is one, the fix */
    const char *pointer; /* a JSON pointer into the input; "" for the whole */
    const char *file;    /* set with line, for a fault in a file */
    unsigned line;
    struct error *next;
};

[[gnu::format(printf, 3, 4), gnu::returns_nonnull]] struct error *error_new(struct arena *arena, enum error_code code,
                                                                            const char *format, ...);

/* These change every error of the list, return it, and pass NULL through. */
struct error *error_at(struct arena *arena, struct error *errors, const char *token);
struct error *error_at_index(struct arena *arena, struct error *errors, size_t index);
struct error *error_under(struct arena *arena, struct error *errors, const char *pointer);
[[gnu::format(printf, 3, 4)]] struct error *error_prefix(struct arena *arena, struct error *errors, const char *format,
                                                         ...);

/* Adds more, which may be NULL, to the end of *list. */
void error_append(struct error **list, struct error *more);

struct error *error_copy(struct arena *arena, const struct error *errors);

/* "pointer: message; pointer: message" */
char *error_describe(struct arena *arena, const struct error *errors);

const char *error_code_name(enum error_code code);
enum error_code error_code_from_name(const char *name);
int error_http_status(enum error_code code);

/* Appends one token to a JSON pointer, escaping it. */
char *pointer_join(struct arena *arena, const char *pointer, const char *token);
