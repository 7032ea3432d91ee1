#include "project/folder.h"

#include "base/file.h"
#include "project/listing.h"
#include "project/secrets.h"
#include "store/rows/blobs.h"

#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct reader {
    struct arena *arena;
    const struct shapes *shapes;
    struct project_folder *folder;
    bool excuses_unset_secrets;

    /* Of the resource being read. */
    json *env_names;
    struct error *errors;
};

/* Only where the schema wants a plain value: in a body or in parameters, {env: prod} is the owner's own data. */
static bool is_env_reference(const struct schema_place *place)
{
    bool wants_plain = (json_get(place->schema, "type") && !schema_has_type(place->schema, "object")) ||
                       json_get(place->schema, "enum") ||
                       text_equal(json_get_text(place->schema, "format"), "file-or-url");
    return wants_plain && json_get_text(place->value, "env") &&
           json_count(place->value) == 1U + (json_get(place->value, "default") != NULL);
}

static struct error *resolve_env(struct reader *reader, const struct schema_place *place)
{
    struct arena *arena = reader->arena;
    const char *name = json_get_text(place->value, "env"), *text = getenv(name);
    const json *value = json_get(place->value, "default");
    if (!text && !value && reader->excuses_unset_secrets && secrets_is_place(place)) {
        error_append(&reader->folder->unset_secrets,
                     error_new(arena, ERROR_INVALID, "the environment variable %s is not set", name));
        json *mark = json_new_object(arena);
        json_set_boolean(arena, mark, "stored", true);
        value = mark;
    } else if (text && (*text || !value)) {
        bool is_typed = json_get(place->schema, "type") && !schema_has_type(place->schema, "string");
        value = is_typed ? json_parse_or_null(arena, slice_of(text)) : NULL;
        value = value ? value : json_new_text(arena, text);
        json_set_text(arena, reader->env_names, place->pointer, name);
    }
    json_replace(place->value, value ? value : json_new_text(arena, ""));
    if (text && !text_is_utf8(slice_of(text)))
        return error_new(arena, ERROR_INVALID, "the environment variable %s is not UTF-8 text", name);
    return value ? NULL
                 : error_new(arena, ERROR_INVALID, "the environment variable %s is not set; set it, or add a default",
                             name);
}

static struct error *add_file(struct reader *reader, const char *name, const char *path)
{
    struct arena *arena = reader->arena;
    struct blob blob;
    struct stat journal;
    if (!stat(text_format(arena, "%s.wal", path), &journal) && journal.st_size)
        return error_new(arena, ERROR_INVALID,
                         "its latest changes are still in %s.wal; open it in DuckDB, run CHECKPOINT, and close it",
                         name);
    struct error *error = blob_import(arena, NULL, path, &blob);
    if (error)
        return error;
    const struct type_shapes *files = shapes_find(reader->shapes, file_type.name);
    LIST_EACH (edit, reader->folder->edits.list) {
        if (edit->type != files || !text_equal(edit->name, name))
            continue;
        bool is_same = text_equal(json_get_text(edit->config, "digest"), blob.digest);
        return is_same ? NULL
                       : error_new(arena, ERROR_INVALID, "another file is also named %s; rename one of them", name);
    }
    json *config = json_new_object(arena);
    json_set_text(arena, config, "digest", blob.digest);
    json_set_integer(arena, config, "size", blob.size);
    LIST_PUSH(arena, reader->folder->edits.list, (struct edit){files, name, config, .local_path = path});
    return NULL;
}

static struct error *add_folder(struct reader *reader, const char *name, const char *path, const char *extensions)
{
    struct arena *arena = reader->arena;
    struct listing listing = {0};
    struct error *errors = listing_read(arena, path, extensions, &listing);
    listing.names.count = errors ? 0 : listing.names.count;
    LIST_EACH (file, listing.names) {
        const char *full_name = text_equal(name, ".") ? *file : text_format(arena, "%s/%s", name, *file);
        const char *full_path = text_format(arena, "%s%s%s", path, text_ends_with(path, "/") ? "" : "/", *file);
        error_append(&errors, error_prefix(arena, add_file(reader, full_name, full_path), "%s", *file));
    }
    return errors;
}

/* A file or a folder outside the project's is known by its last name. */
static struct error *add_reference(struct reader *reader, json *reference, const char *format)
{
    struct arena *arena = reader->arena;
    bool names_documents = text_equal(format, "documents"), is_folder = names_documents || text_equal(format, "folder");
    char *written = text_copy(arena, json_text(reference));
    for (size_t end = strlen(written); is_folder && end > 1 && written[end - 1] == '/'; end--)
        written[end - 1] = '\0';
    const char *name = written + (text_starts_with(written, "./") ? 2 : 0);
    bool is_whole = is_folder && text_equal(name, ".");
    const char *path = is_whole          ? reader->folder->path
                       : *written == '/' ? written
                                         : text_format(arena, "%s/%s", reader->folder->path, name);
    if (!is_whole && shapes_check_name(arena, &file_type, name))
        name = basename(text_copy(arena, name));
    struct stat status;
    if (names_documents)
        is_folder = stat(path, &status) ? text_ends_with(json_text(reference), "/") : S_ISDIR(status.st_mode);
    json_replace(reference,
                 json_new_text(arena, names_documents && is_folder ? text_format(arena, "%s/", name) : name));
    return is_folder ? add_folder(reader, name, path, names_documents ? LISTING_DOCUMENTS : LISTING_SOURCES)
                     : add_file(reader, name, path);
}

static bool resolve_place(void *data, const struct schema_place *place)
{
    struct reader *reader = data;
    struct error *error = is_env_reference(place) ? resolve_env(reader, place) : NULL;
    const char *format = json_get_text(place->schema, "format"), *text = json_text(place->value);
    bool names_file = text_equal(format, "file") ||
                      (text_equal(format, "file-or-url") && text && !strstr(text, "://") && !config_is_pasted(text));
    if (!error && text && (names_file || text_has_word("folder documents", slice_of(format))))
        error = add_reference(reader, place->value, format);
    error_append(&reader->errors, error_under(reader->arena, error, place->pointer));
    return true;
}

static void read_resource(struct reader *reader, const struct type_shapes *type, const char *name, const json *written)
{
    struct arena *arena = reader->arena;
    json *config = json_clone(arena, written);
    const struct schema *schema;
    reader->env_names = json_new_object(arena);
    reader->errors = NULL;
    if (!shapes_select(arena, type, config, &schema))
        schema_walk(arena, schema, config, resolve_place, reader);
    error_append(&reader->folder->errors, error_under(arena, reader->errors, resource_pointer(arena, type, name)));
    LIST_PUSH(arena, reader->folder->edits.list, (struct edit){type, name, config, .env_names = reader->env_names});
}

static struct error *unknown_section(const struct reader *reader, const char *key)
{
    struct suggestion suggestion = {.typed = key};
    struct buffer known = {.arena = reader->arena};
    suggestion_offer(&suggestion, "project");
    LIST_EACH (type, reader->shapes->types) {
        if (type->type != &file_type && !type->is_draft) {
            suggestion_offer(&suggestion, type->type->name);
            buffer_join(&known, ", ", type->type->name);
        }
    }
    return suggestion.best ? error_new(reader->arena, ERROR_INVALID, "unknown key \"%s\"; did you mean \"%s\"?", key,
                                       suggestion.best)
                           : error_new(reader->arena, ERROR_INVALID, "unknown key \"%s\"; the sections are: %s", key,
                                       buffer_text(&known));
}

static struct error *read_project_name(struct reader *reader, const json *name)
{
    if (json_count(name) || json_is_nothing(name))
        return error_new(reader->arena, ERROR_INVALID, "must be the project's name, such as shop");
    reader->folder->name = json_to_text(reader->arena, name).data;
    return shapes_check_name(reader->arena, &(struct resource_type){.singular = "project"}, reader->folder->name);
}

static struct error *read_section(struct reader *reader, const char *key, const json *section)
{
    if (text_equal(key, "project"))
        return read_project_name(reader, section);
    const struct type_shapes *type = shapes_find(reader->shapes, key);
    if (!type || type->type == &file_type || type->is_draft)
        return unknown_section(reader, key);
    if (json_is_nothing(section))
        return NULL;
    if (!json_is_object(section))
        return error_new(reader->arena, ERROR_INVALID, "must be an object of names and values, not %s",
                         json_type_phrase(section));
    if (type->type->is_single)
        read_resource(reader, type, SINGLE_RESOURCE, section);
    else
        JSON_EACH (entry, section)
            read_resource(reader, type, entry.key, entry.value);
    return NULL;
}

/* A JAICP project's folder counts as a project with one scenario, which has the folder's name. */
static json *describe_jaicp_folder(struct arena *arena, const struct project_folder *folder)
{
    if (!access(folder->yaml_path, F_OK) || access(text_format(arena, "%s/chatbot.yaml", folder->path), F_OK))
        return NULL;
    char *real_path = realpath(folder->path, NULL), *name = basename(text_copy(arena, real_path));
    free(real_path);
    bool is_legal = !shapes_check_name(arena, &(struct resource_type){.singular = "scenario"}, name);
    json *root = json_new_object(arena);
    json_set_text(arena,
                  json_set_object(arena, json_set_object(arena, root, "scenarios"), is_legal ? name : "scenario"),
                  "path", ".");
    return root;
}

void folder_read(struct arena *arena, const struct shapes *shapes, const char *path, bool excuses_unset_secrets,
                 struct project_folder *out)
{
    const char *lower = text_in_case(arena, slice_of(path), tolower);
    bool names_file = text_ends_with(lower, ".yaml") || text_ends_with(lower, ".yml");
    *out = (struct project_folder){
        .path = names_file ? dirname(text_copy(arena, path)) : path,
        .yaml_path =
            names_file ? path : text_format(arena, "%s%sbeseda.yaml", path, text_ends_with(path, "/") ? "" : "/")};
    struct slice text;
    json *root = names_file ? NULL : describe_jaicp_folder(arena, out);
    out->is_jaicp = root != NULL;
    if (!root && ((out->errors = file_read(arena, out->yaml_path, FOLDER_MAX_YAML_BYTES, &text)) ||
                  (out->errors = yaml_parse(arena, text, &root, &out->lines))))
        return;
    if (!json_is_object(root)) {
        out->errors = error_new(arena, ERROR_INVALID, "the file must have sections such as models, tools and agents");
        return;
    }
    struct reader reader = {
        .arena = arena, .shapes = shapes, .folder = out, .excuses_unset_secrets = excuses_unset_secrets};
    JSON_EACH (section, root)
        error_append(&out->errors, error_at(arena, read_section(&reader, section.key, section.value), section.key));
}

static bool has_error_at(const struct error *errors, const char *pointer)
{
    for (; errors; errors = errors->next)
        if (text_equal(errors->pointer, pointer))
            return true;
    return false;
}

struct error *folder_compile(struct arena *arena, const struct project_folder *folder, struct build *build,
                             struct snapshot **out)
{
    build->edits = folder->edits;
    *out = snapshot_build(arena, build);
    struct error *errors = error_copy(arena, folder->errors);
    /* A value that could not be read would be reported a second time, as missing or malformed. */
    for (struct error *error = build->errors, *next; error; error = next) {
        next = error->next;
        error->next = NULL;
        if (!has_error_at(folder->errors, error->pointer))
            error_append(&errors, error);
    }
    build->errors = NULL;
    return errors;
}

struct error *folder_locate(const struct project_folder *folder, struct error *errors)
{
    struct error *sorted = NULL;
    for (struct error *error = errors, *next; error; error = next) {
        next = error->next;
        if (!error->file && folder->lines) {
            error->file = folder->yaml_path;
            error->line = error->line ? error->line : yaml_line(folder->lines, error->pointer);
        }
        if (folder->is_jaicp)
            error->pointer = ""; /* it points into a beseda.yaml that nobody wrote */
        struct error **link = &sorted;
        while (*link && (!text_equal((*link)->file, error->file) || (*link)->line <= error->line))
            link = &(*link)->next;
        error->next = *link;
        *link = error;
    }
    return sorted;
}
