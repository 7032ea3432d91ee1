/* A signed-in user's session: a signed cookie, which any node can check at once. */
#pragma once
#include "api/core/route.h"
#include "project/users.h"

/* NULL when the request has none. */
const char *session_cookie(const struct request *request);

/* Sets the request's credential from the cookie. */
[[nodiscard]] struct error *session_read(struct request *request, const char *cookie);

/* Refuses what another site may have made the browser send. */
[[nodiscard]] struct error *session_check_intent(struct request *request);

/* The session's user, or NULL once it is signed out of or expired, or the user is removed or has a new password. */
const struct user_row *session_user(const struct request *request, const struct snapshot *snapshot);

/* Sets the cookie, and makes the request's credential that of the new session. */
void session_begin(struct request *request, const struct user_row *user);
void session_clear_cookie(struct request *request);

json *session_view(struct request *request, const struct user_row *user);
