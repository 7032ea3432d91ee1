/* Gets the OAuth access token for a request: the one at hand, or a new one. */
#pragma once
#include "tool/auth.h"

/* These stand behind the auth_ functions of the same purpose, and end in auth_finish. */
void access_token_apply(struct auth_request *pending);
bool access_token_take_refusal(struct auth_request *pending, const struct fetch_response *response);
void access_token_cancel(struct auth_request *pending);

/* Puts the token, if there is one, into the request, and schedules on_ready. Copies both. */
void auth_finish(struct auth_request *pending, const char *access_token, const struct error *error);
