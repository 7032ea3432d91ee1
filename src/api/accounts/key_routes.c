#include "api/core/audit_trail.h"
#include "api/core/workspace.h"
#include "base/embed.h"
#include "net/url.h"

EMBED(key_schemas, "api/accounts/key_routes.yaml");

struct key_change {
    struct request *request;
    struct change change;
    struct key_row row;
    json *reply;
};

static void on_changed(void *data, [[maybe_unused]] struct snapshot *snapshot, struct error *errors)
{
    struct key_change *key = data;
    if (errors)
        request_fail(key->request, errors);
    else
        request_reply(key->request, key->request->compiled->route->status, key->reply);
}

static void submit(struct key_change *key, void (*write)(struct transaction *transaction, void *key))
{
    key->change = (struct change){.arena = key->request->arena,
                                  .actor = audit_trail_take_over(key->request),
                                  .write_more = write,
                                  .on_done = on_changed,
                                  .user = key};
    project_change(key->request->api->options.project, &key->change);
}

/* People paste an address with its slash or path, and browsers send only the origin. */
static struct error *normalise_origins(struct arena *arena, const json *origins)
{
    struct error *errors = NULL;
    JSON_EACH (origin, origins) {
        struct url url;
        struct error *error = url_parse(arena, slice_copy(arena, slice_trim(json_slice(origin.value))), &url);
        if (!error)
            json_replace(origin.value, json_new_text(arena, url.origin));
        error_append(&errors, error_at_index(arena, error, origin.index));
    }
    return error_at(arena, errors, "origins");
}

static void audit_key(struct transaction *transaction, const struct key_change *key, const char *action)
{
    json *details = json_parse_or_null(transaction->arena, key->row.details);
    json_remove(details, "id");
    json_remove(details, "hint");
    json_remove(details, "created_at");
    audit_add(transaction, &key->change.actor, action, text_format(transaction->arena, "keys/%s", key->row.id),
              details);
}

static void add_key(struct transaction *transaction, void *data)
{
    keys_add(transaction, &((struct key_change *)data)->row);
    audit_key(transaction, data, "key.created");
}

static void create_key(struct request *request)
{
    struct arena *arena = request->arena;
    struct error *errors = normalise_origins(arena, json_get(request->body, "origins"));
    if (json_get(request->body, "scopes") && !text_equal(json_get_text(request->body, "type"), "secret"))
        error_append(&errors,
                     error_at(arena, error_new(arena, ERROR_INVALID, "only a secret key has scopes"), "scopes"));
    if (errors) {
        request_fail(request, errors);
        return;
    }
    struct key_change *key = ARENA_NEW(arena, struct key_change);
    const char *secret = keys_generate(arena, request->body, &key->row);
    key->request = request;
    key->reply = json_parse_or_null(arena, key->row.details);
    json_set_text(arena, key->reply, "key", workspace_mark(request, secret));
    submit(key, add_key);
}

static void remove_key(struct transaction *transaction, void *data)
{
    keys_remove(transaction, ((struct key_change *)data)->row.id);
    audit_key(transaction, data, "key.revoked");
}

static void revoke_key(struct request *request)
{
    const struct api_key *known = map_get(&request->snapshot->keys_by_id, request_path_part(request, "key"));
    if (!known || known->type == KEY_OWNER) {
        request_fail(request, error_new(request->arena, ERROR_NOT_FOUND, "there is no key with this id"));
        return;
    }
    struct key_change *key = ARENA_NEW(request->arena, struct key_change);
    *key = (struct key_change){.request = request,
                               .row = {known->id, .details = json_print(request->arena, known->details)}};
    submit(key, remove_key);
}

static void describe_key(void *data, [[maybe_unused]] const char *id, void *value)
{
    struct request *request = data;
    const struct api_key *key = value;
    if (key->type != KEY_OWNER)
        json_push(request->arena, json_get(request->state, "items"), key->details);
}

static void list_keys(struct request *request)
{
    json_set_array(request->arena, request->state = json_new_object(request->arena), "items");
    map_each(&request->snapshot->keys_by_id, describe_key, request);
    request_reply(request, 200, request->state);
}

static const struct route routes[] = {
    {"POST", "/v1/admin/keys", "Make a key, which is shown only now", create_key, .body = "NewKey", .reply = "Key",
     .status = 201},
    {"GET", "/v1/admin/keys", "List the keys", list_keys, .reply = "Keys"},
    {"DELETE", "/v1/admin/keys/{key}", "Revoke a key and its tokens", revoke_key, .status = 204},
};

const struct route_group key_routes = {routes, COUNT_OF(routes), key_schemas};
