#include "api/accounts/user_change.h"

#include "api/accounts/password.h"
#include "api/core/audit_trail.h"
#include "api/core/session.h"

enum { MAX_USERS = 5000 };

struct changing {
    struct request *request;
    struct user_change asked;
    struct user_row user;
    struct change change;
};

static void count_owner(void *count, [[maybe_unused]] const char *id, void *user)
{
    *(size_t *)count += text_equal(((const struct user_row *)user)->role, ROLE_OWNER);
}

static struct error *prepare_addition(struct changing *changing, const struct snapshot *current)
{
    struct arena *arena = changing->request->arena;
    changing->user = changing->asked.wanted;
    if (changing->asked.kind == USER_ADD_FIRST && current->users_by_id.count)
        return error_new(arena, ERROR_CONFLICT, "the first owner exists already; sign in");
    if (current->users_by_id.count >= MAX_USERS)
        return error_new(arena, ERROR_CONFLICT, "a workspace may have %d users", MAX_USERS);
    if (map_get(&current->users_by_login, changing->user.login))
        return error_at(arena, error_new(arena, ERROR_CONFLICT, "somebody has this login already"), "login");
    return NULL;
}

static struct error *prepare(void *data, struct change *change, const struct snapshot *current)
{
    struct changing *changing = data;
    struct arena *arena = change->arena;
    enum user_change_kind kind = changing->asked.kind;
    /* Hashing takes a while, and a password that was reset meanwhile must stay reset. */
    if (changing->request->credential.kind == CREDENTIAL_USER && !session_user(changing->request, current))
        return error_new(arena, ERROR_UNAUTHORIZED, "the session has ended; sign in again");
    if (kind == USER_ADD_FIRST || kind == USER_ADD)
        return prepare_addition(changing, current);
    const struct user_row *wanted = &changing->asked.wanted, *known = map_get(&current->users_by_id, wanted->id);
    if (!known)
        return error_new(arena, ERROR_NOT_FOUND, "there is no user with this id");
    changing->user =
        (struct user_row){wanted->id,
                          text_copy(arena, known->login),
                          text_copy(arena, wanted->name ? wanted->name : known->name),
                          text_copy(arena, wanted->role ? wanted->role : known->role),
                          text_copy(arena, wanted->password_hash ? wanted->password_hash : known->password_hash),
                          known->created_at};
    size_t owners = 0;
    map_each(&current->users_by_id, count_owner, &owners);
    if (owners == 1 && text_equal(known->role, ROLE_OWNER) &&
        (kind == USER_REMOVE || !text_equal(changing->user.role, ROLE_OWNER)))
        return error_new(arena, ERROR_CONFLICT, "this is the last owner; make another one first");
    return NULL;
}

static void write_user(struct transaction *transaction, void *data)
{
    static const char *const actions[] = {[USER_ADD_FIRST] = "user.created",
                                          [USER_ADD] = "user.created",
                                          [USER_EDIT] = "user.changed",
                                          [USER_EDIT_OWN_PASSWORD] = "user.changed",
                                          [USER_REMOVE] = "user.removed"};
    struct changing *changing = data;
    struct arena *arena = transaction->arena;
    const struct user_change *asked = &changing->asked;
    if (asked->kind == USER_REMOVE)
        user_rows_remove(transaction, changing->user.id);
    else
        user_rows_put(transaction, &changing->user);
    json *details = json_new_object(arena);
    json_set_text(arena, details, "role", changing->user.role);
    if (asked->kind == USER_EDIT || asked->kind == USER_EDIT_OWN_PASSWORD) {
        json *fields = json_set_array(arena, details, "fields");
        JSON_EACH (field, changing->request->body)
            if (!text_equal(field.key, "current_password"))
                json_push(arena, fields, json_new_text(arena, field.key));
    }
    audit_add(transaction, &changing->change.actor, actions[asked->kind],
              text_format(arena, "users/%s", changing->user.login), details);
}

static void report_change(void *data)
{
    struct changing *changing = data;
    changing->asked.on_changed(changing->request, &changing->user);
}

static void on_done(void *data, [[maybe_unused]] struct snapshot *snapshot, struct error *errors)
{
    struct changing *changing = data;
    if (errors)
        request_fail(changing->request, errors);
    else if (changing->asked.kind == USER_REMOVE)
        dialog_drop_operator(changing->request->api->options.dialog, changing->user.login, report_change, changing);
    else
        report_change(changing);
}

static void change_with_hash(struct request *request, const char *hash)
{
    struct changing *changing = request->state;
    changing->asked.wanted.password_hash = hash;
    changing->change = (struct change){.arena = request->arena,
                                       .actor = audit_trail_take_over(request),
                                       .prepare = prepare,
                                       .write_more = write_user,
                                       .on_done = on_done,
                                       .user = changing};
    project_change(request->api->options.project, &changing->change);
}

void user_change_submit(struct request *request, const struct user_change *wanted)
{
    struct changing *changing = request->state = ARENA_NEW(request->arena, struct changing);
    *changing = (struct changing){.request = request, .asked = *wanted};
    if (json_get(request->body, "password"))
        password_hash(request, "/password", change_with_hash);
    else
        change_with_hash(request, NULL);
}

void user_change_add(struct request *request, enum user_change_kind kind, const char *role,
                     void (*on_changed)(struct request *request, const struct user_row *user))
{
    struct user_change change = {.kind = kind, .on_changed = on_changed};
    struct error *error = user_from_fields(request->arena, request->body, &change.wanted);
    change.wanted.role = role;
    if (error)
        request_fail(request, error);
    else
        user_change_submit(request, &change);
}
