/* A call back that a user has been promised. A conversation has one, which a later promise replaces. */
#pragma once
#include "conversation/turn.h"

/* Its strings and JSON must live as long as the turn. */
struct promise_terms {
    int64_t due_at;
    const char *phone_number;
    const json *reason; /* optional */
    bool is_dialled;    /* by whoever holds the conversation, if they can; otherwise people call */
    const json *hours;  /* optional; as in POST /v1/calls */
    int64_t max_attempts, retry_after_ms;
};

/* Sets state.callback, and fires its hooks. */
[[nodiscard]] struct error *promise_callback(struct turn *turn, const struct promise_terms *terms);
