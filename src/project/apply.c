/* Applying a folder. The store remembers what each resource looked like in the file, and which folder named it. */
#include "project/folder.h"
#include "store/rows/blobs.h"
#include "store/rows/resources.h"

#include <stdlib.h>

static const char memory_fact[] = "applied_resources";

struct application {
    struct arena *arena;
    const struct project_folder *folder;
    const struct vault *vault;
    enum apply_mode mode;
    const char *real_path;
    const json *remembered; /* by pointer: {type, name, fingerprint, folder} */
    json *to_remember;
};

static void recall(struct transaction *transaction, void *data)
{
    struct application *application = data;
    application->remembered = json_parse_or_null(transaction->arena, slice_of(fact_get(transaction, memory_fact)));
}

static void remember(struct transaction *transaction, void *data)
{
    const struct application *application = data;
    fact_set(transaction, memory_fact, json_print(transaction->arena, application->to_remember).data);
}

void folder_refresh_fingerprints(struct transaction *transaction, const struct vault *next)
{
    struct arena *arena = transaction->arena;
    struct application application = {0};
    recall(transaction, &application);
    JSON_EACH (entry, application.remembered)
        json_set_text(arena, entry.value, "fingerprint",
                      vault_sign(arena, next, memory_fact, json_slice(json_get(entry.value, "fingerprint"))));
    if (application.remembered)
        fact_set(transaction, memory_fact, json_print(arena, application.remembered).data);
}

/* Returns whether the resource differs from what was last applied. */
static bool note_named(struct application *application, const struct map *remembered, const struct edit *edit)
{
    struct arena *arena = application->arena;
    const char *pointer = resource_pointer(arena, edit->type, edit->name);
    const char *fingerprint =
        vault_fingerprint(arena, application->vault, memory_fact, json_print(arena, edit->config));
    json *entry = json_add(arena, application->to_remember, slice_of(pointer), json_new_object(arena));
    json_set_text(arena, entry, "type", edit->type->type->name);
    json_set_text(arena, entry, "name", edit->name);
    json_set_text(arena, entry, "fingerprint", fingerprint);
    json_set_text(arena, entry, "folder", application->real_path);
    return !text_equal(fingerprint, json_get_text(map_get(remembered, pointer), "fingerprint"));
}

static struct error *choose_edits(void *data, struct change *change, const struct snapshot *current)
{
    struct application *application = data;
    struct arena *arena = application->arena;
    struct map *unnamed = map_new(arena);
    JSON_EACH (entry, application->remembered)
        map_put(unnamed, entry.key, entry.value);
    application->to_remember = json_new_object(arena);
    change->edits = (struct edits){0};

    struct edits missing = {0};
    LIST_EACH (written, application->folder->edits.list) {
        struct edit edit = *written;
        edit.local_path = NULL;
        if (note_named(application, unnamed, &edit) || application->mode == APPLY_ALL)
            LIST_PUSH(arena, change->edits.list, edit);
        else if (!snapshot_find(current, edit.type, edit.name))
            LIST_PUSH(arena, missing.list, edit);
        map_remove(unnamed, resource_pointer(arena, edit.type, edit.name));
    }
    JSON_EACH (entry, application->remembered) {
        const struct type_shapes *type = shapes_find(current->shapes, json_get_text(entry.value, "type"));
        if (!type || !map_get(unnamed, entry.key))
            continue;
        if (text_equal(json_get_text(entry.value, "folder"), application->real_path))
            LIST_PUSH(arena, change->edits.list,
                      (struct edit){type, json_get_text(entry.value, "name"),
                                    type->type->is_single ? json_new_object(arena) : NULL});
        else
            json_add(arena, application->to_remember, slice_of(entry.key), entry.value);
    }
    /* What was deleted elsewhere stays deleted until the file changes; then the changed resources may need it. */
    if (change->edits.list.count)
        LIST_EACH (edit, missing.list)
            LIST_PUSH(arena, change->edits.list, *edit);
    return NULL;
}

struct error *folder_apply(struct arena *arena, struct project *project, struct store *store, const struct vault *vault,
                           const struct project_folder *folder, enum apply_mode mode, struct change *applied)
{
    char *real_path = realpath(folder->yaml_path, NULL);
    struct application *application = ARENA_NEW(arena, struct application);
    *application = (struct application){arena, folder, vault, mode, text_copy(arena, real_path)};
    free(real_path);

    struct error *error = store_write_now(store, arena, recall, application);
    LIST_EACH (edit, folder->edits.list)
        if (!error && edit->local_path)
            error = blob_import(arena, store_folder(store), edit->local_path, &(struct blob){0});
    *applied = (struct change){.arena = arena,
                               .actor = {"command", "project file"},
                               .prepare = choose_edits,
                               .write_more = remember,
                               .user = application};
    return error ? error : project_change_now(project, applied);
}
