#include "api/admin/admin.h"
#include "base/clock.h"
#include "base/embed.h"
#include "conversation/settings.h"

EMBED(resource_schemas, "api/admin/resource_routes.yaml");

static void describe_resource(void *data, const char *name, void *value)
{
    struct request *request = data;
    const struct resource *resource = value;
    struct arena *arena = request->arena;
    json *item = json_push(arena, json_get(request->state, "items"), json_new_object(arena));
    json_set_text(arena, item, "name", name);
    json_set_integer(arena, item, "version", resource->version);
    json_set(arena, item, "config", resource_view(arena, resource->type, resource->stored, false));
    json_set(arena, item, "errors", admin_list_errors(arena, resource->errors));
    json_set(arena, item, "advice", admin_list_errors(arena, resource->advice));
}

static void list_resources(struct request *request)
{
    struct admin_request *admin = admin_begin(request, NULL);
    if (!admin)
        return;
    json_set_array(request->arena, request->state = json_new_object(request->arena), "items");
    map_each(snapshot_resources(request->snapshot, admin->type), describe_resource, request);
    request_reply(request, 200, request->state);
}

static const char *implied_type(const struct request *request)
{
    return request_path_part(request, "type") ? NULL : settings_type.name;
}

static void get_resource(struct request *request)
{
    struct admin_request *admin = admin_begin(request, implied_type(request));
    if (admin && admin_find(admin))
        admin_reply_with_resource(admin, request->snapshot);
}

static void put_resource(struct request *request)
{
    struct admin_request *admin = admin_begin(request, implied_type(request));
    if (admin)
        admin_change(admin, request->body, false, admin_reply_with_resource);
}

static void delete_resource(struct request *request)
{
    struct admin_request *admin = admin_begin(request, NULL);
    if (admin)
        admin_change(admin, admin->type->type->is_single ? json_new_object(request->arena) : NULL, false,
                     admin_reply_with_resource);
}

static json *describe_version(struct arena *arena, const struct type_shapes *type, const struct resource_row *row)
{
    json *version = json_new_object(arena);
    json_set_integer(arena, version, "version", row->version);
    json_set_text(arena, version, "author", row->author);
    json_set_text(arena, version, "created_at", clock_format_utc(arena, row->created_at));
    json_set(arena, version, "config",
             row->config.data ? resource_view(arena, type, json_parse_or_null(arena, row->config), false)
                              : json_new_null(arena));
    return version;
}

static void read_versions(struct transaction *transaction, void *data)
{
    struct request *request = data;
    const struct admin_request *admin = request->state;
    const json *before = json_get(request->query, "before");
    struct resource_rows rows =
        resources_versions(transaction, admin->type->type->name, admin->name,
                           before ? json_integer(before) - 1 : INT64_MAX, json_get_integer(request->query, "limit"));
    if (!rows.list.count && !before && !admin->type->type->is_single)
        transaction_fail(transaction,
                         error_new(request->arena, ERROR_NOT_FOUND, "nothing of that name was ever stored"));
    json *versions = json_set_array(request->arena, request->state = json_new_object(request->arena), "versions");
    LIST_EACH (row, rows.list)
        json_push(request->arena, versions, describe_version(request->arena, admin->type, row));
}

static void list_versions(struct request *request)
{
    struct admin_request *admin = admin_begin(request, NULL);
    if (!admin)
        return;
    request->state = admin;
    request_reply_from_store(request, store_read, read_versions);
}

static void read_version(struct transaction *transaction, void *data)
{
    struct admin_request *admin = data;
    admin->state = admin_read_version(transaction, admin);
}

static void on_version_read(void *data, struct error *error)
{
    struct admin_request *admin = data;
    if (error)
        request_fail(admin->request, error);
    else
        admin_change(admin, admin->state, true, admin_reply_with_resource);
}

static void restore_version(struct request *request)
{
    struct admin_request *admin = admin_begin(request, NULL);
    if (!admin)
        return;
    struct store_job *job = ARENA_NEW(request->arena, struct store_job);
    *job = (struct store_job){.arena = request->arena, .run = read_version, .done = on_version_read, .user = admin};
    store_read(request->api->options.runtime->store, job);
}

#define RESOURCE "/v1/admin/{type}/{name}"

static const struct route routes[] = {
    {"GET", "/v1/admin/settings", "Read the settings", get_resource, .scope = SCOPE_ADMIN_READ, .reply = "Resource"},
    {"PUT", "/v1/admin/settings", "Replace the settings", put_resource, .scope = SCOPE_ADMIN_WRITE, .body = "Resource",
     .reply = "Resource"},
    {"GET", "/v1/admin/{type}", "List them", list_resources, .scope = SCOPE_ADMIN_READ, .reply = "Resources"},
    {"GET", RESOURCE, "Read one", get_resource, .scope = SCOPE_ADMIN_READ, .reply = "Resource"},
    {"PUT", RESOURCE, "Create or replace one", put_resource, .scope = SCOPE_ADMIN_WRITE, .body = "Resource",
     .reply = "Resource", .max_body_bytes = API_MAX_CONFIG_BYTES},
    {"DELETE", RESOURCE, "Delete one", delete_resource, .scope = SCOPE_ADMIN_WRITE, .status = 204},
    {"GET", RESOURCE "/versions", "List its versions, newest first", list_versions, .scope = SCOPE_ADMIN_READ,
     .query = "VersionQuery", .reply = "Versions"},
    {"POST", RESOURCE "/versions/{version}/restore", "Store an earlier version as the newest", restore_version,
     .scope = SCOPE_ADMIN_WRITE, .reply = "Resource"},
};

const struct route_group resource_routes = {routes, COUNT_OF(routes), resource_schemas};
