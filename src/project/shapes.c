#include "project/shapes.h"

#include "base/yaml.h"

#include <ctype.h>
#include <string.h>

static const char common_schema[] =
    "type: object\n"
    "additionalProperties: false\n"
    "properties:\n"
    "  title: {description: A name for people., type: string, maxLength: 200}\n"
    "  description: {description: A note for people., type: string, maxLength: 10000}\n";

const struct resource_type file_type = {
    .name = "files",
    .singular = "file",
    .schema = "description: A file that other resources name.\n"
              "required: [digest, size]\n"
              "properties:\n"
              "  digest: {description: Its SHA-256., type: string, pattern: '^[0-9a-f]{64}$'}\n"
              "  size: {description: In bytes., type: integer}\n",
};

static void add_fields(struct arena *arena, json *schema, const char *yaml)
{
    JSON_EACH (keyword, yaml_parse_embedded(arena, yaml)) {
        json *existing = json_get(schema, keyword.key);
        if (json_is_object(existing)) {
            json_merge(arena, existing, keyword.value);
        } else if (json_is_array(existing)) {
            JSON_EACH (item, keyword.value)
                json_push(arena, existing, item.value);
        } else {
            json_set(arena, schema, keyword.key, keyword.value);
        }
    }
}

static struct shape make_shape(struct arena *arena, const struct resource_type *type, const char *kind,
                               const char *kind_schema)
{
    json *source = json_new_object(arena);
    add_fields(arena, source, type->schema);
    if (type->shared_schema)
        add_fields(arena, source, type->shared_schema);
    if (kind) {
        add_fields(arena, source, kind_schema);
        json_set_text(arena, json_pointer(source, "/properties/kind"), "const", kind);
    }
    add_fields(arena, source, common_schema);
    return (struct shape){kind, source, schema_compile_embedded(arena, source)};
}

static void add_type(struct arena *arena, struct shapes *shapes, const struct resource_type *type)
{
    struct type_shapes entry = {.type = type};
    const char *kind = NULL, *kind_schema = NULL;
    for (size_t i = 0; type->kind_at ? type->kind_at(i, &kind, &kind_schema) : i == 0; i++)
        LIST_PUSH(arena, entry.shapes, make_shape(arena, type, kind, kind_schema));
    LIST_PUSH(arena, shapes->types, entry);
}

static void add_drafts(struct arena *arena, struct shapes *shapes)
{
    const struct type_shapes *drafted = shapes_find(shapes, DRAFTED_TYPE);
    if (!drafted)
        return;
    struct resource_type *type = ARENA_NEW(arena, struct resource_type);
    *type = *drafted->type;
    type->name = DRAFT_TYPE;
    type->singular = "draft";
    struct type_shapes entry = *drafted;
    entry.type = type;
    entry.is_draft = true;
    LIST_PUSH(arena, shapes->types, entry);
}

const struct shapes *shapes_new(struct arena *arena, const struct resource_type *const *types, size_t count)
{
    struct shapes *shapes = ARENA_NEW(arena, struct shapes);
    add_type(arena, shapes, &file_type);
    for (size_t i = 0; i < count; i++)
        add_type(arena, shapes, types[i]);
    add_drafts(arena, shapes);
    return shapes;
}

const struct type_shapes *shapes_find(const struct shapes *shapes, const char *type_name)
{
    LIST_EACH (entry, shapes->types)
        if (text_equal(entry->type->name, type_name))
            return entry;
    return NULL;
}

struct error *shapes_select(struct arena *arena, const struct type_shapes *type, const json *config,
                            const struct schema **out)
{
    if (!json_is_object(config))
        return error_new(arena, ERROR_INVALID, "must be an object of keys and values, not %s",
                         json_type_phrase(config));
    struct buffer kinds = {.arena = arena};
    LIST_EACH (shape, type->shapes) {
        *out = shape->schema;
        if (!shape->kind || text_equal(shape->kind, json_get_text(config, "kind")))
            return NULL;
        buffer_join(&kinds, ", ", shape->kind);
    }
    const char *problem = json_get(config, "kind") ? "this kind is unknown" : "\"kind\" is required";
    return error_at(arena, error_new(arena, ERROR_INVALID, "%s; use one of: %s", problem, buffer_text(&kinds)), "kind");
}

/* A file's name is also its path in an exported project, so it must stay inside that folder. */
static bool is_safe_path(const char *name)
{
    return *name != '/' && *name != '.' && !strstr(name, "/.") && !strstr(name, "//") && !text_ends_with(name, "/") &&
           !text_equal(name, "beseda.yaml");
}

struct error *shapes_check_name(struct arena *arena, const struct resource_type *type, const char *name)
{
    bool is_file = type == &file_type;
    size_t longest = is_file ? 200 : 64;
    bool is_legal =
        *name && text_is_utf8(slice_of(name)) && text_count_characters(slice_of(name)) <= longest && is_safe_path(name);
    for (const unsigned char *byte = (const unsigned char *)name; *byte; byte++)
        is_legal = is_legal && (isalnum(*byte) || *byte >= 0x80 || strchr(is_file ? "_-./ ()+,@=&!'" : "_-.", *byte));
    return is_legal
               ? NULL
               : error_new(arena, ERROR_INVALID,
                           "a %s's name takes up to %zu letters, digits, _, - and dots, and cannot start with a dot",
                           type->singular, longest);
}
