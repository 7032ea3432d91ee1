/* Adding, changing and removing workspaces. No route here shows or gives a way into what one holds. */
#include "api/accounts/password.h"
#include "api/core/audit_trail.h"
#include "api/core/workspace.h"
#include "base/clock.h"
#include "base/embed.h"
#include "project/users.h"
#include "store/rows/revisions.h"

#include <sodium.h>

EMBED(workspace_schemas, "api/accounts/workspace_routes.yaml");

enum { MAX_WORKSPACES = 500 };

struct changing {
    struct request *request;
    struct actor actor;
    struct workspace_row row;
    struct user_row owner;
    struct store_job job;
    struct revision_wait other_nodes;
    struct workspace_waiter waiter;
};

static json *describe(struct arena *arena, const struct workspace_row *row)
{
    json *view = workspace_view(arena, row);
    json_set(arena, view, "networks", row->networks);
    json_set_text(arena, view, "created_at", clock_format_utc(arena, row->created_at));
    return view;
}

static void read_workspaces(struct transaction *transaction, void *data)
{
    struct request *request = data;
    json *items = json_set_array(request->arena, request->state = json_new_object(request->arena), "items");
    struct workspace_rows rows = workspace_rows_list(transaction);
    LIST_EACH (row, rows.list)
        if (row->handle)
            json_push(request->arena, items, describe(request->arena, row));
}

static void list_workspaces(struct request *request)
{
    request_reply_from_store(request, store_read, read_workspaces);
}

static void on_everywhere(void *data)
{
    const struct changing *changing = data;
    struct request *request = changing->request;
    request_reply(request, request->compiled->route->status,
                  changing->row.handle ? describe(request->arena, &changing->row) : NULL);
}

static void on_in_effect(struct workspace_waiter *waiter)
{
    revision_await(&CONTAINER_OF(waiter, struct changing, waiter)->other_nodes);
}

static void on_written(void *data, struct error *error)
{
    struct changing *changing = data;
    struct workspace_directory *directory = changing->request->api->options.directory;
    if (error)
        request_fail(changing->request, error);
    else
        directory->catch_up(directory, &changing->waiter);
}

/* On failure it answers, and returns NULL. */
static struct changing *begin(struct request *request, void (*write)(struct transaction *transaction, void *changing))
{
    struct arena *arena = request->arena;
    struct error *errors = networks_read(arena, request->body, "networks", &(struct networks){0});
    if (errors) {
        request_fail(request, errors);
        return NULL;
    }
    struct changing *changing = request->state = ARENA_NEW(arena, struct changing);
    *changing = (struct changing){request, audit_trail_take_over(request),
                                  .job = {.arena = arena, .run = write, .done = on_written, .user = changing},
                                  .waiter = {on_in_effect}};
    return changing;
}

static void submit(struct changing *changing)
{
    if (changing)
        store_write(changing->request->api->options.runtime->store, &changing->job);
}

/* With what the body changes in it. */
static void put_row(struct transaction *transaction, struct changing *changing, const char *action, const char *handle)
{
    struct arena *arena = transaction->arena;
    struct workspace_row *row = &changing->row;
    json *details = json_new_object(arena);
    const json *name = json_get(changing->request->body, "name"),
               *networks = json_get(changing->request->body, "networks");
    if (name)
        row->name = json_text(name);
    if (networks)
        row->networks = json_set(arena, details, "networks", networks);
    workspace_rows_put(transaction, row);
    changing->other_nodes = (struct revision_wait){changing->job.store, WORKSPACES_TOPIC,
                                                   workspace_rows_revision(transaction), on_everywhere, changing};
    audit_add(transaction, &changing->actor, action, text_format(arena, "workspaces/%s", handle),
              networks ? details : NULL);
}

static struct error *check_room(struct transaction *transaction, const char *handle)
{
    struct arena *arena = transaction->arena;
    struct workspace_rows rows = workspace_rows_list(transaction);
    bool is_taken = text_equal(handle, DEFAULT_WORKSPACE);
    size_t count = 0;
    LIST_EACH (row, rows.list) {
        is_taken |= text_equal(row->handle, handle);
        count += row->handle != NULL;
    }
    if (is_taken)
        return error_at(arena, error_new(arena, ERROR_CONFLICT, "a workspace has this id already"), "id");
    return count < MAX_WORKSPACES ? NULL
                                  : error_new(arena, ERROR_CONFLICT, "a server may have %d workspaces", MAX_WORKSPACES);
}

static void write_new(struct transaction *transaction, void *data)
{
    struct changing *changing = data;
    struct arena *arena = transaction->arena;
    const char *handle = json_get_text(changing->request->body, "id");
    changing->row = (struct workspace_row){text_format(arena, "%s-%08x", handle, randombytes_random()), handle, handle,
                                           json_new_array(arena), clock_now_ms()};
    transaction_fail(transaction, check_room(transaction, handle));
    put_row(transaction, changing, "workspace.created", handle);
    transaction->workspace = changing->row.id;
    user_rows_put(transaction, &changing->owner);
    transaction->workspace = DEFAULT_WORKSPACE;
}

static void add_with_hash(struct request *request, const char *hash)
{
    struct changing *changing = request->state;
    changing->owner.role = ROLE_OWNER;
    changing->owner.password_hash = hash;
    submit(changing);
}

static void add_workspace(struct request *request)
{
    struct changing *changing = begin(request, write_new);
    if (!changing)
        return;
    struct error *error = user_from_fields(request->arena, json_get(request->body, "owner"), &changing->owner);
    if (error)
        request_fail(request, error_at(request->arena, error, "owner"));
    else
        password_hash(request, "/owner/password", add_with_hash);
}

static void write_edit(struct transaction *transaction, void *data)
{
    struct changing *changing = data;
    const char *handle = request_path_part(changing->request, "workspace");
    bool removes = text_equal(changing->request->exchange->method, "DELETE");
    changing->row = workspace_rows_find(transaction, handle);
    if (removes)
        changing->row = (struct workspace_row){changing->row.id, .networks = json_new_array(transaction->arena)};
    if (!transaction->error)
        put_row(transaction, changing, removes ? "workspace.removed" : "workspace.changed", handle);
}

static void edit_workspace(struct request *request)
{
    submit(begin(request, write_edit));
}

static const struct route routes[] = {
    {"GET", "/v1/admin/workspaces", "List the workspaces beside the default one", list_workspaces,
     .is_for_server = true, .reply = "Workspaces"},
    {"POST", "/v1/admin/workspaces", "Add a workspace and its first owner", add_workspace, .is_for_server = true,
     .body = "NewWorkspace", .reply = "Workspace", .status = 201},
    {"PATCH", "/v1/admin/workspaces/{workspace}", "Change a workspace's name or networks", edit_workspace,
     .is_for_server = true, .body = "WorkspaceEdit", .reply = "Workspace", .status = 200},
    {"DELETE", "/v1/admin/workspaces/{workspace}", "Remove a workspace and erase all that it holds", edit_workspace,
     .is_for_server = true, .status = 204},
};

const struct route_group workspace_routes = {routes, COUNT_OF(routes), workspace_schemas};
