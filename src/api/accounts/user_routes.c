#include "api/accounts/user_change.h"
#include "base/embed.h"

EMBED(user_schemas, "api/accounts/user_routes.yaml");

static void describe_user(void *data, [[maybe_unused]] const char *login, void *user)
{
    struct request *request = data;
    json_push(request->arena, json_get(request->state, "items"), user_view(request->arena, user));
}

static void list_users(struct request *request)
{
    json_set_array(request->arena, request->state = json_new_object(request->arena), "items");
    map_each(&request->snapshot->users_by_login, describe_user, request);
    request_reply(request, 200, request->state);
}

static void reply_with_user(struct request *request, const struct user_row *user)
{
    int status = request->compiled->route->status;
    request_reply(request, status, status == 204 ? NULL : user_view(request->arena, user));
}

static void add_user(struct request *request)
{
    user_change_add(request, USER_ADD, json_get_text(request->body, "role"), reply_with_user);
}

static void edit_user(struct request *request)
{
    const json *body = request->body;
    struct user_row wanted = {.id = request_path_part(request, "user"),
                              .name = json_get_text(body, "name"),
                              .role = json_get_text(body, "role")};
    if (json_get(body, "password") && text_equal(wanted.id, request->credential.key_id))
        request_fail(request, error_at(request->arena,
                                       error_new(request->arena, ERROR_FORBIDDEN,
                                                 "changing your own password needs the current one; use "
                                                 "/v1/session/password"),
                                       "password"));
    else
        user_change_submit(request, &(struct user_change){USER_EDIT, wanted, reply_with_user});
}

static void remove_user(struct request *request)
{
    user_change_submit(request,
                       &(struct user_change){USER_REMOVE, {.id = request_path_part(request, "user")}, reply_with_user});
}

static const struct route routes[] = {
    {"GET", "/v1/admin/users", "List the users", list_users, .reply = "Users"},
    {"POST", "/v1/admin/users", "Add a user", add_user, .body = "NewUser", .reply = "User", .status = 201},
    {"PATCH", "/v1/admin/users/{user}", "Change a user's name or role, or reset their password", edit_user,
     .body = "UserEdit", .reply = "User", .status = 200},
    {"DELETE", "/v1/admin/users/{user}", "Remove a user and end their sessions", remove_user, .status = 204},
};

const struct route_group user_routes = {routes, COUNT_OF(routes), user_schemas};
