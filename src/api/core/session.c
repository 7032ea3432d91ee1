#include "api/core/session.h"

#include "api/core/workspace.h"
#include "base/clock.h"
#include "base/token.h"

#include <string.h>

#define COOKIE_NAME "beseda_session"

static const int64_t lifetime_ms = 14LL * DAY_MS;
static const char csrf_purpose[] = "csrf token";

const char *session_cookie(const struct request *request)
{
    char *rest = text_copy(request->arena, request_header(request, "Cookie"));
    for (const char *pair; (pair = strsep(&rest, "; "));)
        if (text_starts_with(pair, COOKIE_NAME "="))
            return pair + strlen(COOKIE_NAME "=");
    return NULL;
}

static const struct vault *vault_of(const struct request *request)
{
    return request->api->options.runtime->vault;
}

/* The hash is part of what is signed, so a new password ends every session. */
static const char *purpose_for(struct arena *arena, const struct user_row *user)
{
    return text_format(arena, "session of %s", user->password_hash);
}

static struct credential credential_for(struct arena *arena, const struct user_row *user)
{
    return (struct credential){CREDENTIAL_USER, text_copy(arena, user->id), .login = text_copy(arena, user->login),
                               .role = text_copy(arena, user->role),
                               .password_hash = text_copy(arena, user->password_hash)};
}

const struct user_row *session_user(const struct request *request, const struct snapshot *snapshot)
{
    const struct credential *credential = &request->credential;
    const struct user_row *user = map_get(&snapshot->users_by_id, credential->key_id);
    return user && text_equal(user->password_hash, credential->password_hash) &&
                   !map_get(&snapshot->ended_sessions, credential->session) && clock_now_ms() < credential->expires_at
               ? user
               : NULL;
}

struct error *session_read(struct request *request, const char *cookie)
{
    struct arena *arena = request->arena;
    struct error *error = workspace_enter_by_mark(request, &cookie);
    if (error && error->code != ERROR_UNAUTHORIZED)
        return error;
    char *rest = error ? NULL : text_copy(arena, cookie);
    const char *user_id = strsep(&rest, "."), *session = strsep(&rest, "."), *expiry = strsep(&rest, ".");
    const struct user_row *user = rest ? map_get(&request->snapshot->users_by_id, user_id) : NULL;
    if (user && vault_verify(arena, vault_of(request), purpose_for(arena, user),
                             (struct slice){cookie, rest - user_id - 1}, rest)) {
        request->credential = credential_for(arena, user);
        request->credential.session = session;
        text_to_integer(expiry, &request->credential.expires_at);
        if (session_user(request, request->snapshot))
            return NULL;
    }
    request->credential = (struct credential){0};
    return error_new(arena, ERROR_UNAUTHORIZED, "the session has ended; sign in again");
}

struct error *session_check_intent(struct request *request)
{
    struct arena *arena = request->arena;
    const char *token = request_header(request, "X-CSRF-Token");
    /* No rule of origins covers a WebSocket, and a browser cannot add a header to one. */
    bool only_reads =
        text_equal(request->compiled->route->method, "GET") && !request_header(request, "Sec-WebSocket-Key");
    if (only_reads ||
        (token && vault_verify(arena, vault_of(request), csrf_purpose, slice_of(request->credential.session), token)))
        return NULL;
    return error_new(arena, ERROR_FORBIDDEN, "send the session's csrf_token in the header X-CSRF-Token");
}

/* TLS ends at a proxy, so it is the page's origin that tells of it. */
static void set_cookie(struct request *request, const char *value, int64_t max_age_ms)
{
    request_set_header(request, "Set-Cookie",
                       text_format(request->arena, COOKIE_NAME "=%s; Path=/; Max-Age=%lld; HttpOnly; SameSite=Strict%s",
                                   value, (long long)(max_age_ms / SECOND_MS),
                                   text_starts_with(request_header(request, "Origin"), "https:") ? "; Secure" : ""));
}

void session_begin(struct request *request, const struct user_row *user)
{
    struct arena *arena = request->arena;
    struct credential *credential = &request->credential;
    *credential = credential_for(arena, user);
    credential->session = token_new_id(arena, "s_");
    credential->expires_at = clock_now_ms() + lifetime_ms;
    const char *claims =
        text_format(arena, "%s.%s.%lld", user->id, credential->session, (long long)credential->expires_at);
    const char *signature = vault_sign(arena, vault_of(request), purpose_for(arena, user), slice_of(claims));
    set_cookie(request, workspace_mark(request, text_format(arena, "%s.%s", claims, signature)), lifetime_ms);
}

void session_clear_cookie(struct request *request)
{
    set_cookie(request, "", 0);
}

json *session_view(struct request *request, const struct user_row *user)
{
    struct arena *arena = request->arena;
    json *view = json_new_object(arena);
    json_set(arena, view, "user", user_view(arena, user));
    json_set(arena, view, "workspace", workspace_view(arena, request->api->options.workspace));
    json_set_text(arena, view, "csrf_token",
                  vault_sign(arena, vault_of(request), csrf_purpose, slice_of(request->credential.session)));
    json_set_text(arena, view, "expires_at", clock_format_utc(arena, request->credential.expires_at));
    json_set_boolean(arena, view, "manages_server",
                     request->api == request->api->home && text_equal(user->role, ROLE_OWNER));
    return view;
}
