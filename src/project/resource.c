#include "project/resource.h"

#include "base/template/template.h"
#include "project/secrets.h"
#include "store/rows/blobs.h"

#include <string.h>

struct compiler {
    struct compilation compilation;
    struct builder *builder;
    struct resource *resource;
};

struct map *builder_plan(const struct builder *builder, const struct type_shapes *type)
{
    return &builder->plans[type - builder->build->shapes->types.items];
}

void resource_unref(struct resource *resource)
{
    if (!resource || --resource->references)
        return;
    /* Its own clean-ups run first, since they may use what it requires. */
    struct arena *scratch = arena_new();
    LIST(struct resource *) required = {0};
    LIST_EACH (dependency, resource->dependencies)
        LIST_PUSH(scratch, required, dependency->required);
    arena_free(resource->arena);
    LIST_EACH (other, required)
        resource_unref(*other);
    arena_free(scratch);
}

static const json *planned_config(const struct builder *builder, const struct type_shapes *type, const char *name)
{
    const struct edit *edit = map_get(builder_plan(builder, type), name);
    return edit ? edit->config : NULL;
}

static const char *fingerprint_of(struct arena *arena, const struct builder *builder, const json *config)
{
    if (!config)
        return NULL;
    struct buffer text = {0};
    json_write(&text, config);
    const char *fingerprint = vault_sign(arena, builder->build->vault, "configuration", buffer_slice(&text));
    buffer_free(&text);
    return fingerprint;
}

bool resource_is_up_to_date(const struct builder *builder, const struct resource *resource)
{
    LIST_EACH (dependency, resource->dependencies) {
        if (!dependency->name)
            return false;
        if (dependency->required) {
            if (dependency->required != snapshot_find(builder->snapshot, dependency->type, dependency->name))
                return false;
            continue;
        }
        const char *now =
            fingerprint_of(builder->arena, builder, planned_config(builder, dependency->type, dependency->name));
        if (now != dependency->fingerprint && !text_equal(now, dependency->fingerprint))
            return false;
    }
    return true;
}

static void suggest_name(void *suggestion, const char *name, void *edit)
{
    if (((const struct edit *)edit)->config)
        suggestion_offer(suggestion, name);
}

static struct error *not_found(struct compiler *compiler, const struct type_shapes *type, const char *name)
{
    struct arena *arena = compiler->compilation.arena;
    struct suggestion suggestion = {.typed = name};
    map_each(builder_plan(compiler->builder, type), suggest_name, &suggestion);
    return error_new(arena, ERROR_INVALID, "there is no %s \"%s\"; %s", type->type->singular, name,
                     suggestion.best            ? text_format(arena, "did you mean \"%s\"?", suggestion.best)
                     : type->type == &file_type ? "upload it first"
                                                : text_format(arena, "add it under %s", type->type->name));
}

static struct error *peek(struct compilation *compilation, const char *type_name, const char *name, const json **out)
{
    struct compiler *compiler = CONTAINER_OF(compilation, struct compiler, compilation);
    const struct type_shapes *type = shapes_find(compiler->builder->build->shapes, type_name);
    *out = type ? planned_config(compiler->builder, type, name) : NULL;
    if (!type)
        return error_new(compilation->arena, ERROR_INVALID, "there are no %s", type_name);
    LIST_PUSH(compilation->arena, compiler->resource->dependencies,
              (struct dependency){type, text_copy(compilation->arena, name),
                                  .fingerprint = fingerprint_of(compilation->arena, compiler->builder, *out)});
    return *out ? NULL : not_found(compiler, type, name);
}

static struct error *require(struct compilation *compilation, const char *type_name, const char *name, const void **out)
{
    struct compiler *compiler = CONTAINER_OF(compilation, struct compiler, compilation);
    const struct type_shapes *type = shapes_find(compiler->builder->build->shapes, type_name);
    struct resource *required = snapshot_find(compiler->builder->snapshot, type, name);
    *out = required ? required->compiled : NULL;
    if (!required) {
        LIST_PUSH(compilation->arena, compiler->resource->dependencies,
                  (struct dependency){type, text_copy(compilation->arena, name)});
        return not_found(compiler, type, name);
    }
    required->references++;
    LIST_PUSH(compilation->arena, compiler->resource->dependencies,
              (struct dependency){type, required->name, required});
    return *out ? NULL
                : error_new(compilation->arena, ERROR_CONFLICT, "the %s \"%s\" has faults; mend it first",
                            type->type->singular, name);
}

/* Any edit may change what it saw, so it gets a dependency without a name, which is never up to date. */
static void each(struct compilation *compilation, const char *type, void (*visit)(void *user, const void *compiled),
                 void *user)
{
    struct compiler *compiler = CONTAINER_OF(compilation, struct compiler, compilation);
    const struct catalog *catalog = &compiler->builder->snapshot->catalog;
    LIST_PUSH(compilation->arena, compiler->resource->dependencies, (struct dependency){0});
    catalog->each(catalog, type, visit, user);
}

/* Takes away the value that an error points at, or its nearest ancestor that is a member of an object. */
static bool remove_faulty(struct arena *arena, json *config, const struct error *error)
{
    char *pointer = text_copy(arena, error->pointer);
    for (char *slash; (slash = strrchr(pointer, '/'));) {
        const json *faulty = json_pointer(config, pointer);
        *slash = '\0';
        json *parent = json_pointer(config, pointer);
        JSON_EACH (member, faulty && json_is_object(parent) ? parent : NULL) {
            if (member.value == faulty) {
                json_remove(parent, member.key);
                return true;
            }
        }
    }
    return false;
}

/* Cuts a faulty configuration down to its sound part, so that compile can find the remaining faults in the same run. */
static bool salvage(struct arena *arena, const struct schema *schema, json *config)
{
    for (unsigned removed = 0; removed < SCHEMA_MAX_ERRORS; removed++) {
        const struct error *error = schema_validate(arena, schema, config);
        if (!error)
            return true;
        if (!remove_faulty(arena, config, error))
            return false;
    }
    return false;
}

static const struct project_file *compile_file(const struct compiler *compiler, const struct edit *edit,
                                               const json *config)
{
    struct arena *arena = compiler->compilation.arena;
    struct project_file *file = ARENA_NEW(arena, struct project_file);
    *file = (struct project_file){.name = compiler->resource->name,
                                  .digest = json_get_text(config, "digest"),
                                  .size = json_get_integer(config, "size"),
                                  .was_stored = edit->is_from_store};
    file->path = edit->local_path ? text_copy(arena, edit->local_path)
                                  : blob_path(arena, compiler->builder->build->folder, file->digest);
    file->cache_folder = edit->local_path ? NULL : text_format(arena, "%s/cache", compiler->builder->build->folder);
    return file;
}

/* To 0.1.0 a {% was plain text, and what it stored must still load. */
static bool quote_old_tags(struct compilation *compilation, const struct error *errors, json *config)
{
    struct arena *arena = compilation->arena;
    bool has_quoted = false;
    for (; errors; errors = errors->next) {
        json *text = template_is_fault_of_tag(errors) ? json_pointer(config, errors->pointer) : NULL;
        if (!json_is_string(text))
            continue;
        json_replace(text, json_new_text(arena, template_quote_tags(arena, json_text(text))));
        error_append(&compilation->advice,
                     error_under(arena,
                                 error_new(arena, ERROR_INVALID,
                                           "its tags are taken as plain text until you mend this: %s", errors->message),
                                 errors->pointer));
        has_quoted = true;
    }
    return has_quoted;
}

static struct error *check_and_compile(struct compiler *compiler, const struct edit *edit, const struct schema *schema,
                                       json *config)
{
    struct arena *arena = compiler->compilation.arena;
    const struct resource_type *type = edit->type->type;
    struct error *errors = schema_validate(arena, schema, config);
    if (errors && !salvage(arena, schema, config))
        return errors;
    schema_fill_defaults(arena, schema, config);
    if (type == &file_type)
        compiler->resource->compiled = compile_file(compiler, edit, config);
    else
        error_append(&errors, type->compile(&compiler->compilation, config, &compiler->resource->compiled));
    if (edit->is_from_store && quote_old_tags(&compiler->compilation, errors, config))
        return check_and_compile(compiler, edit, schema, config);
    return errors;
}

/* " terrace", from a list that was typed with commas, would never match anything. */
static bool trim_items(void *arena, const struct schema_place *place)
{
    JSON_EACH (item, json_is_array(place->value) && json_get(place->schema, "items") ? place->value : NULL) {
        struct slice text = json_slice(item.value), trimmed = slice_trim(text);
        if (trimmed.length && trimmed.length < text.length)
            json_replace(item.value, json_new_text(arena, slice_copy(arena, trimmed)));
    }
    return true;
}

static struct pin take_pin(const struct build *build, const struct edit *edit, const struct resource *earlier,
                           json *config)
{
    if (edit->is_from_store)
        json_remove(config, PIN_KEY);
    const json *stored = edit->is_from_store ? edit->config : earlier ? earlier->stored : NULL;
    return (struct pin){json_get(stored, PIN_KEY), edit->is_from_store,
                        edit->is_from_store || build->is_saving ? build->folder : NULL};
}

/* The same configuration with other fetched content is a new version. */
static void keep_pin(struct compiler *compiler, json *stored)
{
    struct arena *arena = compiler->compilation.arena;
    json_set(arena, stored, PIN_KEY, compiler->compilation.pin.kept);
    const json *pin = json_get(stored, PIN_KEY);
    if (pin)
        compiler->resource->fingerprint =
            text_format(arena, "%s%s", compiler->resource->fingerprint, fingerprint_of(arena, compiler->builder, pin));
}

struct resource *resource_compile(struct builder *builder, const struct edit *edit, const struct resource *earlier)
{
    struct arena *arena = arena_new();
    struct resource *resource = ARENA_NEW(arena, struct resource);
    json *stored = json_clone(arena, edit->config), *config = json_clone(arena, edit->config);
    *resource = (struct resource){.arena = arena,
                                  .references = 1,
                                  .type = edit->type,
                                  .name = text_copy(arena, edit->name),
                                  .version = edit->is_from_store ? edit->version : 0,
                                  .stored = stored};
    const struct schema *schema;
    if ((resource->errors = shapes_select(arena, edit->type, config, &schema)))
        return resource;
    schema_walk(arena, schema, stored, trim_items, arena);
    schema_walk(arena, schema, config, trim_items, arena);

    struct secrets *secrets = ARENA_NEW(arena, struct secrets);
    *secrets = (struct secrets){.arena = arena,
                                .vault = builder->build->vault,
                                .previous = earlier ? earlier->stored : NULL,
                                .env_names = edit->env_names,
                                .accepts_sealed = edit->is_from_store,
                                .tolerates_missing = builder->build->tolerates_missing_secrets};
    struct compiler compiler = {{.arena = arena,
                                 .name = resource->name,
                                 .redactor = &secrets->redactor,
                                 .pin = take_pin(builder->build, edit, earlier, config),
                                 .confinement = builder->build->confinement,
                                 .destinations = json_new_array(arena),
                                 .require = require,
                                 .peek = peek,
                                 .each = each},
                                builder,
                                resource};
    struct error *errors = shapes_check_name(arena, edit->type->type, edit->name);
    error_append(&errors, secrets_open(secrets, schema, config));
    resource->fingerprint = fingerprint_of(arena, builder, config);
    error_append(&errors, check_and_compile(&compiler, edit, schema, config));
    keep_pin(&compiler, stored);
    error_append(&errors, secrets_seal(secrets, compiler.compilation.destinations, stored));
    if (!errors && compiler.compilation.check_on_save && builder->build->is_saving && !edit->is_from_store)
        errors = compiler.compilation.check_on_save(&compiler.compilation, resource->compiled);
    redact_error(arena, &secrets->redactor, errors);
    redact_error(arena, &secrets->redactor, compiler.compilation.advice);
    resource->errors = errors;
    resource->advice = compiler.compilation.advice;
    if (errors)
        resource->compiled = NULL;
    return resource;
}
