/* Who is asking, and whether they may. */
#pragma once
#include "api/core/route.h"

/* Reads the credential, and checks it against the route and the key's origins. */
[[nodiscard]] struct error *access_check(struct request *request);

/* For a request that lasts: false once its key, token, session or role no longer allows it. */
bool access_still_holds(const struct request *request);

/* Who is acting: a user's login, or a key's id. */
const char *access_actor(const struct request *request);

bool access_is_operator(const struct request *request);
const char *access_roles_in_words(const struct route *route);

/* The client's address, as the trusted proxies give it. */
struct address access_address(const struct request *request);
/* What limits count by: that address, or for IPv6 its /64, which one subscriber has whole. */
struct address access_subscriber(const struct request *request);

/* Sets Retry-After, and returns the refusal. */
struct error *access_ask_to_wait(struct request *request, int64_t wait_ms, const char *reason);

/* NULL when the key may reach every agent. */
const json *access_agents(const struct request *request);
/* The same for the store's filters: ",a,,b,". */
const char *access_agents_as_text(const struct request *request);
[[nodiscard]] struct error *access_check_agent(struct request *request, const char *agent);

/* Adds "token" and "token_expires_at" for a conversation. The token ends with the request's key, if that is revoked. */
void access_issue_token(struct request *request, const char *conversation_id, json *reply);

/* Lets a page on the request's origin read the reply. */
void access_allow_origin(struct request *request);
