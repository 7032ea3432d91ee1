/* Applying a folder. The store remembers what each resource looked like in the file, and which projects named it. */
#include "project/owners.h"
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
    const json *remembered; /* by pointer: {type, name, fingerprint, owners} */
    json *to_remember;
    struct error *advice;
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
    return !text_equal(fingerprint, json_get_text(map_get(remembered, pointer), "fingerprint"));
}

/* What this project no longer names is deleted, unless another project names it too. */
static void drop_unnamed(struct application *application, const struct ownership *ownership, const char *pointer,
                         const json *entry, struct change *change)
{
    struct arena *arena = application->arena;
    const struct type_shapes *type = shapes_find(ownership->current->shapes, json_get_text(entry, "type"));
    const json *owners = owners_after(ownership, entry, false);
    if (json_count(owners)) {
        json *kept = json_add(arena, application->to_remember, slice_of(pointer), json_copy(arena, entry));
        json_remove(kept, "folder");
        json_set(arena, kept, "owners", owners);
    } else if (type) {
        LIST_PUSH(arena, change->edits.list,
                  (struct edit){.type = type,
                                .name = json_get_text(entry, "name"),
                                .config = type->type->is_single ? json_new_object(arena) : NULL});
    }
}

static struct error *choose_edits(void *data, struct change *change, const struct snapshot *current)
{
    struct application *application = data;
    struct arena *arena = application->arena;
    struct map *remembered = map_new(arena);
    JSON_EACH (entry, application->remembered)
        map_put(remembered, entry.key, entry.value);
    application->to_remember = json_new_object(arena);
    change->edits = (struct edits){0};

    struct edits missing = {0};
    LIST_EACH (written, application->folder->edits.list) {
        struct edit edit = *written;
        edit.local_path = change->is_trial ? edit.local_path : NULL;
        if (note_named(application, remembered, &edit) || application->mode != APPLY_CHANGED)
            LIST_PUSH(arena, change->edits.list, edit);
        else if (!snapshot_find(current, edit.type, edit.name))
            LIST_PUSH(arena, missing.list, edit);
    }
    struct ownership ownership = {.arena = arena,
                                  .remembered = application->remembered,
                                  .named = application->to_remember,
                                  .current = current,
                                  .name = application->folder->name,
                                  .path = application->real_path,
                                  .mode = application->mode};
    struct error *error = owners_settle(&ownership);
    if (error)
        return error;
    application->advice = ownership.advice;
    JSON_EACH (entry, application->to_remember) {
        json_set(arena, entry.value, "owners", owners_after(&ownership, map_get(remembered, entry.key), true));
        map_remove(remembered, entry.key);
    }
    JSON_EACH (entry, application->remembered)
        if (map_get(remembered, entry.key))
            drop_unnamed(application, &ownership, entry.key, entry.value, change);
    /* What was deleted elsewhere stays deleted until the file changes; then the changed resources may need it. */
    if (change->edits.list.count)
        LIST_EACH (edit, missing.list)
            LIST_PUSH(arena, change->edits.list, *edit);
    return NULL;
}

struct error *folder_apply(struct arena *arena, struct project *project, struct store *store, const struct vault *vault,
                           const struct project_folder *folder, enum apply_mode mode, struct change *applied)
{
    char *real_path = realpath(folder->is_jaicp ? folder->path : folder->yaml_path, NULL);
    struct application *application = ARENA_NEW(arena, struct application);
    *application = (struct application){.arena = arena,
                                        .folder = folder,
                                        .vault = vault,
                                        .mode = mode,
                                        .real_path = text_copy(arena, real_path ? real_path : "/")};
    free(real_path);

    struct error *error = store_write_now(store, arena, recall, application);
    LIST_EACH (edit, folder->edits.list)
        if (!error && edit->local_path && !applied->is_trial)
            error = blob_import(arena, store_folder(store), edit->local_path, &(struct blob){0});
    *applied = (struct change){.arena = arena,
                               .actor = {"command", FOLDER_AUTHOR},
                               .is_trial = applied->is_trial,
                               .prepare = choose_edits,
                               .write_more = remember,
                               .user = application};
    if (!error && !(error = project_change_now(project, applied)))
        error_append(&applied->advice, application->advice);
    return error;
}
