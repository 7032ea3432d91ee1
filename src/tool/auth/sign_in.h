/* Connecting an account with an authorization code and PKCE: the link, the visit to the provider, and the way back. */
#pragma once
#include "base/clock.h"
#include "tool/auth/grants.h"

#define SIGN_IN_PATH "/oauth/sign-in"

enum { SIGN_IN_LINK_MS = HOUR_MS };

/* {"tool", "url", "expires_at"}. Needs the runtime's vault and public_url. customer_id is "" for the workspace. */
json *sign_in_link(struct arena *arena, const struct tool_runtime *runtime, const struct oauth *oauth,
                   const char *customer_id);

/* Zero it, and set what each function names. Keep it until on_done, which runs once, later. */
struct sign_in {
    struct arena *arena;
    const struct tool_runtime *runtime;
    const struct networks *allowed_networks;
    const struct oauth *oauth;
    const char *customer_id;
    /* ERROR_NOT_FOUND means a link that is no longer valid, and ERROR_DECLINED that the user said no. */
    void (*on_done)(void *user, const json *result, const struct error *error);
    void *user;

    const char *sealed_ticket;
    const json *ticket, *answer;
};

/* Sets oauth and customer_id from the last part of a link, or from the provider's "state". False if it is not valid. */
bool sign_in_read_ticket(struct sign_in *sign_in, const struct catalog *catalog, const char *sealed);

/* After sign_in_read_ticket. The result is the provider's address, to which the browser goes next. */
void sign_in_begin(struct sign_in *sign_in);

/* After sign_in_read_ticket, with the query that the provider sent the browser back with. */
void sign_in_complete(struct sign_in *sign_in, const json *answer);

/* With oauth and customer_id. The result is {"status", …}, and holds no secret. */
void sign_in_describe(struct sign_in *sign_in);

/* With oauth and customer_id. Erases the tokens, then has the provider revoke them where it can. */
void sign_in_disconnect(struct sign_in *sign_in);

/* For this folder: runs a job on the account's grant, and ends it with on_done. */
void sign_in_start(struct sign_in *sign_in, grant_step *next);
void sign_in_finish(struct grant_job *job, const json *result, const struct error *error);
