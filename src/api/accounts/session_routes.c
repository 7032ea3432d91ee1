/* The first owner, signing in and out, and one's own password. */
#include "api/accounts/password.h"
#include "api/accounts/user_change.h"
#include "api/core/audit_trail.h"
#include "api/core/session.h"
#include "api/core/workspace.h"
#include "base/clock.h"
#include "base/embed.h"

EMBED(session_schemas, "api/accounts/session_routes.yaml");

static void read_session(struct request *request)
{
    struct arena *arena = request->arena;
    json *reply = json_new_object(arena);
    json_set_boolean(arena, reply, "needs_setup", !request->snapshot->users_by_id.count);
    const char *cookie = session_cookie(request);
    struct error *error = cookie ? session_read(request, cookie) : NULL;
    if (error && error->code != ERROR_UNAUTHORIZED) {
        request_fail(request, error);
        return;
    }
    if (cookie && !error) {
        json_set_boolean(arena, reply, "needs_setup", false);
        json_set(arena, reply, "session", session_view(request, session_user(request, request->snapshot)));
    }
    request_reply(request, 200, reply);
}

static void reply_with_new_session(struct request *request, const struct user_row *user)
{
    session_begin(request, user);
    request_reply(request, request->compiled->route->status, session_view(request, user));
}

static void set_up(struct request *request)
{
    user_change_add(request, USER_ADD_FIRST, ROLE_OWNER, reply_with_new_session);
}

static void admit(struct request *request)
{
    const struct user_row *user = request->state;
    audit_trail_note(request, "session.started", text_format(request->arena, "users/%s", user->login));
    reply_with_new_session(request, user);
}

static void sign_in(struct request *request)
{
    struct arena *arena = request->arena;
    /* Another site's form cannot send this type, so it cannot sign a visitor in to an account of its own. */
    if (!text_equal(header_media_type(arena, request_header(request, "Content-Type")), "application/json")) {
        request_fail(request, error_new(arena, ERROR_INVALID, "send the header \"Content-Type: application/json\""));
        return;
    }
    const char *workspace = user_fold_login(arena, json_get_text(request->body, "workspace"));
    struct password_guess guess = {
        *workspace ? workspace : DEFAULT_WORKSPACE, user_fold_login(arena, json_get_text(request->body, "login")),
        json_get_text(request->body, "password"),
        .if_wrong = error_new(arena, ERROR_UNAUTHORIZED, "the login or the password is wrong")};
    struct error *error = workspace_enter(request, guess.workspace);
    if (error && error->code != ERROR_UNAUTHORIZED) {
        request_fail(request, error);
        return;
    }
    const struct user_row *user = request->state =
        error ? NULL : map_get(&request->snapshot->users_by_login, guess.login);
    guess.hash = user ? user->password_hash : NULL;
    password_verify(request, &guess, admit);
}

static bool require_session(struct request *request)
{
    bool has_session = request->credential.kind == CREDENTIAL_USER;
    if (!has_session)
        request_fail(request, error_new(request->arena, ERROR_CONFLICT, "a key has no session; sign in as a user"));
    return has_session;
}

static void write_ending(struct transaction *transaction, void *data)
{
    const struct credential *credential = &((struct request *)data)->credential;
    user_rows_end_session(transaction, credential->session, credential->expires_at, clock_now_ms());
}

static void on_signed_out(void *data, [[maybe_unused]] struct snapshot *snapshot, struct error *errors)
{
    struct request *request = data;
    if (errors) {
        request_fail(request, errors);
        return;
    }
    session_clear_cookie(request);
    audit_trail_note(request, "session.ended", text_format(request->arena, "users/%s", request->credential.login));
    request_reply(request, 204, NULL);
}

static void sign_out(struct request *request)
{
    if (!require_session(request))
        return;
    struct change *change = ARENA_NEW(request->arena, struct change);
    *change =
        (struct change){.arena = request->arena, .write_more = write_ending, .on_done = on_signed_out, .user = request};
    project_change(request->api->options.project, change);
}

static void set_own_password(struct request *request)
{
    user_change_submit(
        request,
        &(struct user_change){USER_EDIT_OWN_PASSWORD, {.id = request->credential.key_id}, reply_with_new_session});
}

static void change_password(struct request *request)
{
    struct arena *arena = request->arena;
    if (!require_session(request))
        return;
    struct error *if_wrong = error_new(arena, ERROR_INVALID, "this is not the current password");
    password_verify(request,
                    &(struct password_guess){request->api->options.workspace->handle, request->credential.login,
                                             json_get_text(request->body, "current_password"),
                                             request->credential.password_hash,
                                             error_at(arena, if_wrong, "current_password")},
                    set_own_password);
}

static const struct route routes[] = {
    {"POST", "/v1/setup", "Make the first owner, and sign them in", set_up, .is_for_server = true, .body = "FirstOwner",
     .reply = "Session", .status = 201},
    {"GET", "/v1/session", "Who is signed in, if anybody", read_session, .needs_no_key = true, .reply = "SessionState"},
    {"POST", "/v1/session", "Sign in", sign_in, .needs_no_key = true, .guest_limit = "other_requests", .body = "SignIn",
     .reply = "Session", .status = 200, .max_body_bytes = 8192},
    {"DELETE", "/v1/session", "Sign out", sign_out, .allows_operator = true, .status = 204},
    {"POST", "/v1/session/password", "Change your password, and end your other sessions", change_password,
     .allows_operator = true, .body = "PasswordChange", .reply = "Session", .status = 200},
};

const struct route_group session_routes = {routes, COUNT_OF(routes), session_schemas};
