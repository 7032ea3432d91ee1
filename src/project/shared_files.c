#include "project/shared_files.h"

#include "project/resource.h"
#include "store/file_parts.h"

struct file_copy {
    const char *folder;
    struct sql_names digests;
    void (*copy)(struct transaction *transaction, const char *folder, const char *digest);
};

static void copy_all(struct transaction *transaction, void *data)
{
    const struct file_copy *transfer = data;
    LIST_EACH (digest, transfer->digests.list)
        transfer->copy(transaction, transfer->folder, *digest);
}

/* What the edits name, or with a snapshot what they have become in it. */
static struct sql_names list_digests(struct arena *arena, const struct build *build, const struct snapshot *built)
{
    struct sql_names digests = {0};
    LIST_EACH (edit, build->edits.list) {
        const struct resource *resource = snapshot_find(built, edit->type, edit->name);
        const json *config = resource ? resource->stored : edit->config;
        const char *digest =
            json_get_text(edit->type->type == &file_type ? config : json_get(config, PIN_KEY), "digest");
        if (digest)
            LIST_PUSH(arena, digests.list, digest);
    }
    return digests;
}

static struct error *run_transfer(struct arena *arena, struct store *store, struct file_copy transfer)
{
    if (!store_is_shared(store) || !transfer.digests.list.count)
        return NULL;
    return store_run_apart(store, arena, transfer.copy == file_parts_put, copy_all, &transfer);
}

struct error *shared_files_build(struct arena *arena, struct store *store, struct build *build, struct snapshot **out)
{
    struct error *error =
        run_transfer(arena, store, (struct file_copy){build->folder, list_digests(arena, build, NULL), file_parts_get});
    *out = error ? NULL : snapshot_build(arena, build);
    if (error || !build->is_saving || build->errors)
        return error;
    return run_transfer(arena, store,
                        (struct file_copy){build->folder, list_digests(arena, build, *out), file_parts_put});
}
