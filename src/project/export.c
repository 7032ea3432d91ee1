#include "base/file.h"
#include "project/folder.h"

#include <libgen.h>
#include <uv.h>

struct exporter {
    struct arena *arena;
    const char *path;
    json *root;
    struct error *errors;
};

static struct error *export_file(const struct exporter *exporter, const struct project_file *file)
{
    struct arena *arena = exporter->arena;
    const char *path = text_format(arena, "%s/%s", exporter->path, file->name);
    struct error *error = file_make_folder(arena, dirname(text_copy(arena, path)));
    uv_fs_t request = {0};
    int code = error ? 0 : uv_fs_copyfile(NULL, &request, file->path, path, 0, NULL);
    uv_fs_req_cleanup(&request);
    return code ? error_new(arena, ERROR_UNAVAILABLE, "cannot write %s: %s", path, uv_strerror(code)) : error;
}

static void export_resource(void *data, const char *name, void *value)
{
    struct exporter *exporter = data;
    const struct resource *resource = value;
    const struct resource_type *type = resource->type->type;
    struct arena *arena = exporter->arena;
    if (type == &file_type) {
        error_append(&exporter->errors, resource->compiled ? export_file(exporter, resource->compiled) : NULL);
        return;
    }
    const json *config = resource_view(arena, resource->type, resource->stored, true);
    if (type->is_single) {
        json_set(arena, exporter->root, type->name, json_count(config) ? config : NULL);
        return;
    }
    json *section = json_get(exporter->root, type->name);
    json_add(arena, section ? section : json_set_object(arena, exporter->root, type->name), slice_of(name), config);
}

struct error *folder_export(struct arena *arena, const struct snapshot *snapshot, const char *path)
{
    struct exporter exporter = {arena, path, json_new_object(arena), file_make_folder(arena, path)};
    LIST_EACH (type, snapshot->shapes->types)
        if (!exporter.errors && !type->is_draft)
            map_each(snapshot_resources(snapshot, type), export_resource, &exporter);
    struct buffer text = {.arena = arena};
    yaml_write(&text, exporter.root);
    return exporter.errors ? exporter.errors
                           : file_write(arena, text_format(arena, "%s/beseda.yaml", path), buffer_slice(&text));
}
