/* How a tool's HTTP requests prove who sends them. Written once, for every kind that speaks HTTP. */
#pragma once
#include "tool/kind.h"

/*
 * Reads the tool's "auth" into tool->auth. It runs for every tool once its kind has compiled and named its
 * destinations, so a kind only lists the field in its schema.
 */
[[nodiscard]] struct error *auth_compile(struct compilation *compilation, struct tool *tool);

/* False where the tool acts for the user, and this caller has no user's token or no customer_id to act with. */
bool auth_admits(const struct tool *tool, const struct caller *caller);

/*
 * Whose credentials this caller's requests carry. Share a session or a list of functions only among equal keys. A key
 * holds no secret, and changes when its account is connected or disconnected.
 */
const char *auth_key(struct arena *arena, const struct tool_runtime *runtime, const struct tool *tool,
                     const struct caller *caller);

/* A request on its way out. Zero it and set the fields above the line. */
struct auth_request {
    struct arena *arena;
    const struct tool *tool;
    const struct tool_runtime *runtime;
    const struct caller *caller; /* read only inside auth_apply */
    struct redactor *redactor;   /* gets each credential that is sent; must live as long as the request */
    struct fetch_request *request;
    /* With no error, send the request. Pass on the code ERROR_AUTH_REQUIRED: it means that someone must sign in. */
    void (*on_ready)(void *user, struct error *error);
    void *user;

    struct task task;
    struct error *error;
    struct oauth_request *oauth;
};

/* Adds the credentials to the request's headers or URL. on_ready runs once, later, unless auth_cancel comes first. */
void auth_apply(struct auth_request *pending);

/*
 * Show it each reply, from the fetch's on_done. True means that the server refused the credentials and did nothing
 * else: drop the reply, and on_ready runs once more, with new ones in the request or with an error. A 401 is repeated
 * once.
 */
bool auth_take_refusal(struct auth_request *pending, const struct fetch_response *response);

/* Accepts one that has finished, or never started. */
void auth_cancel(struct auth_request *pending);

/*
 * After ERROR_AUTH_REQUIRED: {"tool", "url", "expires_at"}, the link at which this caller's customer signs in. It is
 * for that user and never for the model. NULL where it is the owner who must act.
 */
json *auth_sign_in(struct arena *arena, const struct tool_runtime *runtime, const struct tool *tool,
                   const struct caller *caller);
