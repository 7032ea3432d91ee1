/* A scenario's files, for an editor: read together, checked without saving, and saved all or none. */
#include "api/admin/admin.h"
#include "api/core/audit_trail.h"
#include "base/embed.h"
#include "base/file.h"
#include "scenario/scenario.h"
#include "store/file_parts.h"
#include "store/rows/blobs.h"

#include <string.h>

EMBED(source_schemas, "api/admin/source_routes.yaml");

enum { MAX_EDITED_BYTES = 1024 * 1024 };

struct source_request {
    struct admin_request *admin;
    const struct type_shapes *files;
    const char *prefix; /* of the names of the scenario's files */
    struct store_job job;

    struct transaction *reading;
    json *listed;
    size_t listed_bytes;
};

/* A scenario that does not exist yet gets a folder of its own name. */
static struct source_request *begin(struct request *request)
{
    struct source_request *sources = request->state = ARENA_NEW(request->arena, struct source_request);
    struct admin_request *admin = sources->admin = admin_begin(request, scenario_type.name);
    const struct resource *scenario = snapshot_find(request->snapshot, admin->type, admin->name);
    sources->files = shapes_find(request->snapshot->shapes, file_type.name);
    sources->prefix = scenario_prefix(request->arena, scenario ? json_get_text(scenario->stored, "path") : admin->name);
    return sources;
}

static void list_file(void *data, const char *name, void *value)
{
    struct source_request *sources = data;
    struct arena *arena = sources->reading->arena;
    const struct project_file *file = ((const struct resource *)value)->compiled;
    if (!file || !text_starts_with(name, sources->prefix))
        return;
    json *view = json_new_object(arena);
    json_set_text(arena, view, "digest", file->digest);
    json_set_integer(arena, view, "size", file->size);
    struct slice text = {0};
    if (file->size <= MAX_EDITED_BYTES && sources->listed_bytes < API_MAX_CONFIG_BYTES)
        transaction_fail(sources->reading, file_read(arena, file->path, MAX_EDITED_BYTES, &text));
    sources->listed_bytes += text.length;
    if (text.data && text_is_utf8(text))
        json_set(arena, view, "text", json_new_slice(arena, text));
    json_add(arena, sources->listed, slice_of(name + strlen(sources->prefix)), view);
}

static void read_files(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct source_request *sources = request->state;
    sources->reading = transaction;
    sources->listed = json_set_object(request->arena, request->state = json_new_object(request->arena), "files");
    map_each(snapshot_resources(request->snapshot, sources->files), list_file, sources);
}

static void get_sources(struct request *request)
{
    if (admin_find(begin(request)->admin))
        request_reply_from_store(request, store_search, read_files);
}

static void read_earlier_text(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    const struct store *store = request->api->options.runtime->store;
    const char *digest = json_get_text(admin_read_version(transaction, request->state), "digest");
    struct slice text = {0};
    if (digest && store_is_shared(store))
        file_parts_get(transaction, store_folder(store), digest);
    if (digest)
        transaction_fail(transaction,
                         file_read(arena, blob_path(arena, store_folder(store), digest), MAX_EDITED_BYTES, &text));
    if (!text_is_utf8(text))
        transaction_fail(transaction, error_new(arena, ERROR_CONFLICT, "this version is not text in UTF-8"));
    json_set_text(arena, request->state = json_new_object(arena), "text", slice_copy(arena, text));
}

static void get_earlier_text(struct request *request)
{
    request->state = admin_begin(request, file_type.name);
    request_reply_from_store(request, store_search, read_earlier_text);
}

static struct error *store_text(const struct admin_request *admin, struct slice text, struct edit *edit)
{
    struct arena *arena = admin->request->arena;
    struct blob_writer *writer;
    struct blob blob;
    struct error *error = blob_begin(arena, store_folder(admin->request->api->options.runtime->store), &writer);
    if (error || (error = blob_add(writer, text)))
        return error;
    if (admin->change.is_trial)
        edit->local_path = blob_try(writer, &blob);
    else if ((error = blob_finish(writer, &blob)))
        return error;
    json *stored = json_new_object(arena);
    json_set_text(arena, stored, "digest", blob.digest);
    json_set_integer(arena, stored, "size", blob.size);
    edit->config = stored;
    return NULL;
}

static void store_texts(struct transaction *transaction, void *data)
{
    struct source_request *sources = data;
    struct request *request = sources->admin->request;
    struct arena *arena = request->arena;
    JSON_EACH (file, json_get(request->body, "files")) {
        struct edit edit = {sources->files, text_format(arena, "%s%s", sources->prefix, file.key)};
        const json *text = json_get(file.value, "text");
        struct error *error = shapes_check_name(arena, &file_type, edit.name);
        if (!error && !transaction->error && json_is_string(text))
            error = store_text(sources->admin, json_slice(text), &edit);
        transaction_fail(transaction, error_at(arena, error_at(arena, error, file.key), "files"));
        LIST_PUSH(arena, sources->admin->change.edits.list, edit);
    }
}

static struct error *check_digests(void *data, struct change *change, const struct snapshot *current)
{
    const struct source_request *sources = data;
    struct error *errors = NULL;
    JSON_EACH (file, change->is_trial ? NULL : json_get(sources->admin->request->body, "files")) {
        const struct resource *stored =
            snapshot_find(current, sources->files, change->edits.list.items[file.index].name);
        const char *read = json_get_text(file.value, "digest");
        if (stored ? text_equal(read, json_get_text(stored->stored, "digest")) : !read)
            continue;
        struct error *error =
            error_new(change->arena, ERROR_VERSION_MISMATCH,
                      read ? "somebody has changed %s since you read it" : "%s exists already", file.key);
        error_append(&errors, error_at(change->arena, error_at(change->arena, error, file.key), "files"));
    }
    return errors;
}

static json *describe_faults(const struct source_request *sources, const struct error *errors)
{
    struct arena *arena = sources->admin->request->arena;
    json *list = admin_list_errors(arena, errors);
    JSON_EACH (fault, list) {
        const char *file = json_get_text(fault.value, "file");
        if (file && text_starts_with(file, sources->prefix))
            json_set_text(arena, fault.value, "file", file + strlen(sources->prefix));
    }
    return list;
}

static void on_changed(void *data, struct snapshot *snapshot, struct error *errors)
{
    const struct source_request *sources = data;
    const struct admin_request *admin = sources->admin;
    struct request *request = admin->request;
    if (errors && !admin->change.is_trial) {
        for (struct error *error = errors; error; error = error->next)
            if (error->file)
                error->message = text_format(request->arena, "%s:%u: %s", error->file, error->line, error->message);
        request_fail(request, errors);
        return;
    }
    const struct resource *scenario = snapshot_find(snapshot, admin->type, admin->name);
    json *reply = json_new_object(request->arena);
    json_set(request->arena, reply, "errors",
             describe_faults(sources, errors || !scenario ? errors : scenario->errors));
    json_set(request->arena, reply, "advice", describe_faults(sources, scenario ? scenario->advice : NULL));
    request_reply(request, 200, reply);
}

static void on_stored(void *data, struct error *error)
{
    struct source_request *sources = data;
    struct admin_request *admin = sources->admin;
    struct request *request = admin->request;
    struct change *change = &admin->change;
    if (error) {
        request_fail(request, error);
        return;
    }
    if (!snapshot_find(request->snapshot, admin->type, admin->name)) {
        json *config = json_new_object(request->arena);
        json_set_text(request->arena, config, "path", admin->name);
        LIST_PUSH(request->arena, change->edits.list, (struct edit){admin->type, admin->name, config});
    }
    if (!change->is_trial)
        change->actor = audit_trail_take_over(request);
    project_change(request->api->options.project, change);
}

static void change_sources(struct request *request, bool is_trial)
{
    struct source_request *sources = begin(request);
    sources->admin->change = (struct change){.arena = request->arena,
                                             .is_trial = is_trial,
                                             .prepare = check_digests,
                                             .on_done = on_changed,
                                             .user = sources};
    sources->job = (struct store_job){.arena = request->arena, .run = store_texts, .done = on_stored, .user = sources};
    store_search(request->api->options.runtime->store, &sources->job);
}

static void check_sources(struct request *request)
{
    change_sources(request, true);
}

static void save_sources(struct request *request)
{
    change_sources(request, false);
}

#define SOURCES "/v1/admin/scenarios/{name}/sources"

static const struct route routes[] = {
    {"GET", "/v1/admin/files/{name}/versions/{version}/text", "Read a version of a text file", get_earlier_text,
     .scope = SCOPE_ADMIN_READ, .reply = "FileText"},
    {"GET", SOURCES, "Read a scenario's files", get_sources, .scope = SCOPE_ADMIN_READ, .reply = "Sources"},
    {"POST", SOURCES, "Change several of its files at once, making the scenario if need be", save_sources,
     .scope = SCOPE_ADMIN_WRITE, .body = "SourceEdits", .reply = "SourceCheck", .max_body_bytes = API_MAX_CONFIG_BYTES},
    {"POST", SOURCES "/test", "Check such a change, and store nothing", check_sources, .scope = SCOPE_ADMIN_WRITE,
     .changes_nothing = true, .body = "SourceEdits", .reply = "SourceCheck", .max_body_bytes = API_MAX_CONFIG_BYTES},
};

const struct route_group source_routes = {routes, COUNT_OF(routes), source_schemas};
