#include "api/core/access.h"

#include "api/core/session.h"
#include "api/core/workspace.h"
#include "base/clock.h"
#include "base/token.h"
#include "conversation/settings.h"
#include "net/url.h"

#include <sodium.h>
#include <string.h>
#include <strings.h>

#define TOKEN_PREFIX "ct_"
#define OWNER_ID "owner"

enum { IPV6_SUBSCRIBER_BYTES = 8 };

static const struct settings *settings_for(const struct request *request)
{
    return settings_of(&request->snapshot->catalog);
}

static bool is_owner_from_environment(const char *key_id)
{
    return text_equal(key_id, OWNER_ID);
}

/* A password and the owner's key from the environment change under one id, so a token is signed for that very secret.
 */
static const char *purpose_for(const struct request *request)
{
    const struct credential *credential = &request->credential;
    const char *digest =
        is_owner_from_environment(credential->key_id) ? request->api->owner_digest : credential->password_hash;
    return digest ? text_format(request->arena, "conversation token of %s", digest)
                  : workspace_mark(request, "conversation token");
}

void access_issue_token(struct request *request, const char *conversation_id, json *reply)
{
    struct arena *arena = request->arena;
    int64_t expires_at = clock_now_ms() + settings_for(request)->token_lifetime_ms;
    const char *claims = text_format(arena, TOKEN_PREFIX "%s.%s.%lld", conversation_id, request->credential.key_id,
                                     (long long)expires_at);
    const char *signature =
        vault_sign(arena, request->api->options.runtime->vault, purpose_for(request), slice_of(claims));
    json_set_text(arena, reply, "token", workspace_mark(request, text_format(arena, "%s.%s", claims, signature)));
    json_set_text(arena, reply, "token_expires_at", clock_format_utc(arena, expires_at));
}

static struct error *read_token(struct request *request, const char *token)
{
    struct arena *arena = request->arena;
    struct credential *credential = &request->credential;
    char *copy = text_copy(arena, token), *rest = copy + strlen(TOKEN_PREFIX);
    credential->conversation = strsep(&rest, ".");
    credential->key_id = strsep(&rest, ".");
    const char *expiry = strsep(&rest, ".");
    const struct user_row *user = rest ? map_get(&request->snapshot->users_by_id, credential->key_id) : NULL;
    credential->password_hash = user ? text_copy(arena, user->password_hash) : NULL;
    if (!rest || !vault_verify(arena, request->api->options.runtime->vault, purpose_for(request),
                               (struct slice){token, rest - copy - 1}, rest))
        return error_new(arena, ERROR_UNAUTHORIZED, "this is not a valid token");
    credential->kind = CREDENTIAL_TOKEN;
    text_to_integer(expiry, &credential->expires_at);
    const struct api_key *key = map_get(&request->snapshot->keys_by_id, credential->key_id);
    credential->key_details = key ? key->details : NULL;
    return access_still_holds(request)
               ? NULL
               : error_new(arena, ERROR_UNAUTHORIZED, "the token has expired, or its key was revoked");
}

static struct error *read_credential(struct request *request)
{
    static const char scheme[] = "Bearer ";
    struct arena *arena = request->arena;
    const char *header = request_header(request, "Authorization"), *owner_digest = request->api->owner_digest;
    bool is_bearer = header && strncasecmp(header, scheme, strlen(scheme)) == 0;
    const char *cookie = is_bearer ? NULL : session_cookie(request);
    if (cookie) {
        struct error *error = session_read(request, cookie);
        return error ? error : session_check_intent(request);
    }
    if (!is_bearer)
        return error_new(arena, ERROR_UNAUTHORIZED, "send a key in the header \"Authorization: Bearer KEY\"");
    const char *secret = slice_trim(slice_of(header + strlen(scheme))).data,
               *digest = token_sha256(arena, slice_of(secret));
    if (owner_digest && sodium_memcmp(digest, owner_digest, strlen(digest)) == 0) {
        request->credential = (struct credential){CREDENTIAL_OWNER, OWNER_ID};
        return NULL;
    }
    struct error *error = workspace_enter_by_mark(request, &secret);
    if (error)
        return error;
    if (text_starts_with(secret, TOKEN_PREFIX))
        return read_token(request, secret);
    const struct api_key *key = map_get(&request->snapshot->keys_by_digest, token_sha256(arena, slice_of(secret)));
    if (!key || (key->type == KEY_OWNER && owner_digest))
        return error_new(arena, ERROR_UNAUTHORIZED, "this key is not known; it may have been revoked");
    request->credential = (struct credential){key->type == KEY_OWNER    ? CREDENTIAL_OWNER
                                              : key->type == KEY_SECRET ? CREDENTIAL_SECRET
                                                                        : CREDENTIAL_PUBLISHABLE,
                                              text_copy(arena, key->id), key->details};
    return NULL;
}

static struct error *check_scope(struct request *request, const char *scope)
{
    const json *scopes = json_get(request->credential.key_details, "scopes");
    if (!scope || (scopes ? json_has_text(scopes, scope) : text_starts_with(scope, "conversations:")))
        return NULL;
    return error_new(request->arena, ERROR_FORBIDDEN, "this key lacks the scope %s", scope);
}

static bool is_for_operators(const struct route *route)
{
    return route->allows_operator || text_equal(route->scope, SCOPE_READ);
}

static bool is_for_editors(const struct route *route)
{
    return route->scope && !route->is_for_server;
}

static bool is_for_role(const struct route *route, const char *role)
{
    return text_equal(role, ROLE_OWNER) || is_for_operators(route) ||
           (is_for_editors(route) && text_equal(role, ROLE_EDITOR));
}

/* A token speaks as the customer, which an operator may not. */
static bool user_backs_token(const struct user_row *user, const struct credential *token)
{
    return user && text_equal(user->password_hash, token->password_hash) && !text_equal(user->role, ROLE_OPERATOR);
}

bool access_still_holds(const struct request *request)
{
    const struct credential *credential = &request->credential;
    const struct snapshot *current = project_snapshot(request->api->options.project);
    if (credential->kind == CREDENTIAL_USER) {
        const struct user_row *user = session_user(request, current);
        return user && is_for_role(request->compiled->route, user->role);
    }
    return (is_owner_from_environment(credential->key_id) || map_get(&current->keys_by_id, credential->key_id) ||
            user_backs_token(map_get(&current->users_by_id, credential->key_id), credential)) &&
           (credential->kind != CREDENTIAL_TOKEN || clock_now_ms() < credential->expires_at);
}

const char *access_roles_in_words(const struct route *route)
{
    return is_for_operators(route) ? "owners, editors and operators"
           : is_for_editors(route) ? "owners and editors"
                                   : "owners";
}

bool access_is_operator(const struct request *request)
{
    return text_equal(request->credential.role, ROLE_OPERATOR);
}

static struct error *check_route(struct request *request)
{
    struct arena *arena = request->arena;
    const struct route *route = request->compiled->route;
    const struct credential *credential = &request->credential;
    if (route->is_for_server && request->api != request->api->home)
        return error_new(arena, ERROR_FORBIDDEN, "this concerns the whole server, so it is for the default workspace");
    switch (credential->kind) {
    case CREDENTIAL_OWNER:
        return NULL;
    case CREDENTIAL_USER:
        if (is_for_role(route, credential->role))
            return NULL;
        return error_new(arena, ERROR_FORBIDDEN, "this is for %s", access_roles_in_words(route));
    case CREDENTIAL_SECRET:
        if (!route->scope)
            return error_new(arena, ERROR_FORBIDDEN, "this needs the owner's key");
        struct error *error = check_scope(request, route->scope);
        return error ? error : check_scope(request, route->second_scope);
    case CREDENTIAL_PUBLISHABLE:
        if (route->allows_publishable_key)
            return NULL;
        return error_new(arena, ERROR_FORBIDDEN,
                         "a publishable key only starts conversations; then use the token that it returns");
    default:
        if (route->allows_token && text_equal(credential->conversation, request_path_part(request, "conversation")))
            return NULL;
        return error_new(arena, ERROR_FORBIDDEN, "a token reaches only the messages of its own conversation");
    }
}

void access_allow_origin(struct request *request)
{
    const char *origin = request_header(request, "Origin");
    if (!origin)
        return;
    request_set_header(request, "Access-Control-Allow-Origin", origin);
    request_set_header(request, "Access-Control-Expose-Headers", "Retry-After, ETag");
    request_set_header(request, "Vary", "Origin");
}

static bool lists_origin(struct arena *arena, const json *origins, const char *origin)
{
    if (json_has_text(origins, origin))
        return true;
    JSON_EACH (listed, strstr(origin, "xn--") ? origins : NULL)
        if (text_equal(url_origin_as_sent(arena, json_text(listed.value)), origin))
            return true;
    return false;
}

/* Other pages cannot read what a secret key is told, unless the key lists their origin. A guest's may read why not. */
static struct error *check_origin(struct request *request)
{
    const char *origin = request_header(request, "Origin");
    const json *origins = json_get(request->credential.key_details, "origins");
    bool is_listed = origin && lists_origin(request->arena, origins, origin);
    if (is_listed || request_is_from_guest(request))
        access_allow_origin(request);
    if (origin && origins && !is_listed)
        return error_new(request->arena, ERROR_FORBIDDEN, "this key is not for pages on %s",
                         text_excerpt(request->arena, slice_of(origin), 200));
    return NULL;
}

/* Each proxy appends the address that it saw, so the list is read from its end for as long as it names trusted ones. */
struct address access_address(const struct request *request)
{
    const struct networks *proxies =
        &settings_of(&project_snapshot(request->api->home->options.project)->catalog)->trusted_proxies;
    struct address address = request->exchange->peer, forwarded;
    struct buffer chain = {.arena = request->arena};
    LIST_EACH (header, request->exchange->headers.list)
        if (strcasecmp(header->name, "X-Forwarded-For") == 0)
            buffer_format(&chain, ",%s", header->value);
    for (char *comma; networks_contain(proxies, &address) && (comma = strrchr(buffer_text(&chain), ','));) {
        if (!address_parse(slice_copy(request->arena, slice_trim(slice_of(comma + 1))), &forwarded))
            break;
        address = forwarded;
        *comma = '\0';
    }
    return address;
}

struct address access_subscriber(const struct request *request)
{
    struct address address = access_address(request);
    if (!address_is_ipv4(&address))
        memset(address.bytes + IPV6_SUBSCRIBER_BYTES, 0, sizeof address.bytes - IPV6_SUBSCRIBER_BYTES);
    return address;
}

struct error *access_ask_to_wait(struct request *request, int64_t wait_ms, const char *reason)
{
    const char *seconds = text_format(request->arena, "%lld", (long long)((wait_ms + SECOND_MS - 1) / SECOND_MS));
    request_set_header(request, "Retry-After", seconds);
    return error_new(request->arena, ERROR_RATE_LIMITED, "%s; try again in %s s", reason, seconds);
}

struct error *access_check(struct request *request)
{
    const struct route *route = request->compiled->route;
    if (route->needs_no_key)
        return NULL;
    struct error *error = read_credential(request);
    /* A page must be able to learn that its token has expired. */
    if (error && (route->allows_token || route->allows_publishable_key))
        access_allow_origin(request);
    return error || (error = check_origin(request)) ? error : check_route(request);
}

const char *access_actor(const struct request *request)
{
    return request->credential.login ? request->credential.login : request->credential.key_id;
}

const json *access_agents(const struct request *request)
{
    return request->credential.kind == CREDENTIAL_TOKEN ? NULL : json_get(request->credential.key_details, "agents");
}

const char *access_agents_as_text(const struct request *request)
{
    struct buffer agents = {.arena = request->arena};
    JSON_EACH (agent, access_agents(request))
        buffer_format(&agents, ",%s,", json_text(agent.value));
    return agents.data;
}

struct error *access_check_agent(struct request *request, const char *agent)
{
    if (!access_agents(request) || json_has_text(access_agents(request), agent))
        return NULL;
    return error_new(request->arena, ERROR_FORBIDDEN, "this key is not for the agent \"%s\"", agent);
}
