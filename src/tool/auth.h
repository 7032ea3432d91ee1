/* How a tool's HTTP requests prove who sends them. Written once, for every kind that speaks HTTP. */
#pragma once
#include "tool/kind.h"

struct auth;

/* config is the tool's "auth", and may be NULL. Errors point into it. */
[[nodiscard]] struct error *auth_compile(struct compilation *compilation, const json *config, const struct auth **out);

/* A request on its way out. Zero it and set the fields above the line. */
struct auth_request {
    struct arena *arena;
    const struct auth *auth;
    const struct tool_runtime *runtime;
    const struct caller *caller;
    struct redactor *redactor; /* gets any credential that the tool's own redactor does not know */
    struct fetch_request *request;
    void (*on_ready)(void *user, struct error *error);
    void *user;

    struct task task;
};

/* Adds the credentials to the request. on_ready runs once, later, unless auth_cancel comes first. */
void auth_apply(struct auth_request *pending);

/* Accepts one that has finished, or never started. */
void auth_cancel(struct auth_request *pending);
