#include "api/admin/admin.h"

#include "api/core/audit_trail.h"

#include <string.h>

struct admin_request *admin_begin(struct request *request, const char *type_name)
{
    struct admin_request *admin = ARENA_NEW(request->arena, struct admin_request);
    const char *name = request_path_part(request, "name");
    admin->request = request;
    admin->type = shapes_find(request->snapshot->shapes, type_name ? type_name : request_path_part(request, "type"));
    admin->name = name ? name : SINGLE_RESOURCE;
    if (admin->type && (!admin->type->type->is_single || text_equal(admin->name, SINGLE_RESOURCE)))
        return admin;
    request_fail(request,
                 error_new(request->arena, ERROR_NOT_FOUND, "there is no such route; /openapi.json lists them"));
    return NULL;
}

static struct error *not_found(const struct admin_request *admin)
{
    return error_new(admin->request->arena, ERROR_NOT_FOUND, "there is no %s \"%s\"", admin->type->type->singular,
                     admin->name);
}

const struct resource *admin_find(struct admin_request *admin)
{
    const struct resource *resource = snapshot_find(admin->request->snapshot, admin->type, admin->name);
    if (!resource)
        request_fail(admin->request, not_found(admin));
    return resource;
}

static const char *entity_tag(struct arena *arena, const struct resource *resource)
{
    return text_format(arena, "\"%s%lld\"", resource->type->is_draft ? "draft-" : "", (long long)resource->version);
}

const struct resource *admin_drafted(const struct admin_request *admin, const struct snapshot *snapshot)
{
    return admin->type->is_draft ? snapshot_find(snapshot, shapes_find(snapshot->shapes, DRAFTED_TYPE), admin->name)
                                 : NULL;
}

static struct error *check_preconditions(void *data, struct change *change, const struct snapshot *current)
{
    struct admin_request *admin = data;
    const struct resource *resource = snapshot_find(current, admin->type, admin->name);
    const char *wanted = request_header(admin->request, "If-Match");
    if (!resource && !change->edits.list.items[0].config)
        return not_found(admin);
    if (resource && text_equal(request_header(admin->request, "If-None-Match"), "*"))
        return error_new(change->arena, ERROR_VERSION_MISMATCH, "it exists already");
    /* A new draft goes on from the agent. */
    resource = resource ? resource : admin_drafted(admin, current);
    if (wanted && (!resource || (!text_equal(wanted, "*") && !strstr(wanted, entity_tag(change->arena, resource)))))
        return error_new(change->arena, ERROR_VERSION_MISMATCH,
                         "somebody has changed it since you read it; read it again");
    return admin->prepare ? admin->prepare(admin, current) : NULL;
}

/* The resource that a pointer into the project leads to, in words. */
static const char *describe_user(const struct admin_request *admin, const char *pointer)
{
    struct arena *arena = admin->request->arena;
    char *rest = text_copy(arena, pointer + 1);
    const struct type_shapes *type = shapes_find(admin->request->snapshot->shapes, strsep(&rest, "/"));
    const char *name = type->type->is_single ? SINGLE_RESOURCE : strsep(&rest, "/");
    const struct resource *user = snapshot_find(admin->request->snapshot, type, name);
    const char *title = user ? json_get_text(user->stored, "title") : NULL;
    return text_format(arena, "the %s \"%s\"", type->type->singular, title ? title : name);
}

/* A fault of this resource points into the request's body. One of another resource means that this edit would break it.
 */
static struct error *relate_to_body(const struct admin_request *admin, struct error *errors)
{
    struct arena *arena = admin->request->arena;
    const char *own = resource_pointer(arena, admin->type, admin->name);
    for (struct error *error = errors; error; error = error->next) {
        if (text_starts_with(error->pointer, own) && strchr("/", error->pointer[strlen(own)])) {
            error->pointer =
                text_format(arena, "%s%s", admin->change.is_trial ? "/config" : "", error->pointer + strlen(own));
        } else if (*error->pointer) {
            error->code = ERROR_CONFLICT;
            error->message =
                admin->change.edits.list.items[0].config || admin->type->is_draft
                    ? text_format(arena, "this would break %s: %s", error->pointer, error->message)
                    : text_format(arena, "it is used by %s; change that first", describe_user(admin, error->pointer));
            error->pointer = "";
        }
    }
    return errors;
}

static void on_done(void *data, struct snapshot *snapshot, struct error *errors)
{
    struct admin_request *admin = data;
    if (errors)
        request_fail(admin->request, relate_to_body(admin, errors));
    else
        admin->on_changed(admin, snapshot);
}

void admin_change(struct admin_request *admin, const json *config, bool is_from_store,
                  void (*on_changed)(struct admin_request *admin, struct snapshot *snapshot))
{
    struct request *request = admin->request;
    struct change *change = &admin->change;
    admin->on_changed = on_changed;
    change->arena = request->arena;
    if (!change->is_trial)
        change->actor = audit_trail_take_over(request);
    change->prepare = check_preconditions;
    change->on_done = on_done;
    change->user = admin;
    LIST_PUSH(request->arena, change->edits.list, (struct edit){admin->type, admin->name, config, is_from_store});
    project_change(request->api->options.project, change);
}

json *admin_read_version(struct transaction *transaction, const struct admin_request *admin)
{
    int64_t version = 0;
    text_to_integer(request_path_part(admin->request, "version"), &version);
    struct resource_rows rows = resources_versions(transaction, admin->type->type->name, admin->name, version, 1);
    LIST_EACH (row, rows.list)
        if (row->version == version && row->config.data)
            return json_parse_or_null(transaction->arena, row->config);
    transaction_fail(transaction, error_new(transaction->arena, ERROR_NOT_FOUND,
                                            "there is no such version, or it records a deletion"));
    return NULL;
}

void admin_reply_with(struct request *request, const struct resource *resource)
{
    request_set_header(request, "ETag", entity_tag(request->arena, resource));
    request_reply(request, 200, resource_view(request->arena, resource->type, resource->stored, false));
}

void admin_reply_with_resource(struct admin_request *admin, struct snapshot *snapshot)
{
    const struct resource *resource = snapshot_find(snapshot, admin->type, admin->name);
    if (resource)
        admin_reply_with(admin->request, resource);
    else
        request_reply(admin->request, 204, NULL);
}

json *admin_list_errors(struct arena *arena, const struct error *errors)
{
    json *list = json_new_array(arena);
    for (; errors; errors = errors->next)
        json_push(arena, list, json_from_error(arena, errors));
    return list;
}
