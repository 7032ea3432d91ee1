#include "tool/mcp/functions.h"

#include "base/map.h"
#include "tool/names.h"

#include <string.h>

enum { TOOLS_AT_A_TIME = 100, MAX_FAILURES = 20, MAX_QUOTED_BYTES = 300 };

static const char *quote(struct arena *arena, const char *text)
{
    return text_excerpt(arena, slice_of(text), MAX_QUOTED_BYTES);
}

/* Each failure is logged in every turn, so there must not be thousands. */
static void add_failure(struct mcp_functions *compiled, struct error *failure)
{
    if (failure && compiled->failure_count++ < MAX_FAILURES)
        error_append(&compiled->failures, failure);
}

/* MCP allows dots and 128 characters, and models do not. The same list always gives the same names. */
static const char *legal_name(const struct mcp_functions *compiled, const char *remote)
{
    struct arena *arena = compiled->arena;
    const char *prefix = json_get_text(compiled->tool->config, "prefix");
    size_t room = NAME_MAX_BYTES - (prefix ? strlen(prefix) + 1 : 0);
    const char *name = name_from(arena, remote, room);
    bool is_taken =
        !text_equal(name, remote) && (map_get(compiled->remote_names, name) || map_get(compiled->names, name));
    return is_taken ? name_with_digest(arena, name, remote, room) : name;
}

/* Were a misspelt or renamed argument bound, the model would be left to fill the real one. */
static struct error *check_bound_names(struct arena *arena, const json *bind, const json *schema)
{
    const json *properties = json_get(schema, "properties"), *others = json_get(schema, "additionalProperties");
    JSON_EACH (entry, properties && (!others || json_is_false(others)) ? bind : NULL)
        if (!json_get(properties, entry.key))
            return error_new(arena, ERROR_INVALID, "bind names \"%s\", which is not among its arguments", entry.key);
    return NULL;
}

/* Likewise, settings under a misspelt name would leave the real tool without its bind or confirm. */
static struct error *check_stray_settings(const struct mcp_functions *compiled, const char *remote, const char *offered)
{
    LIST_EACH (key, compiled->stray_settings) {
        struct suggestion suggestion = {.typed = *key};
        suggestion_offer(&suggestion, remote);
        if (suggestion.best || text_equal(*key, offered))
            return error_new(
                compiled->arena, ERROR_INVALID,
                "the settings under \"%s\" may be meant for it; correct that name, or give it settings of its own",
                *key);
    }
    return NULL;
}

/* Go writes an empty map or list as null, and PHP an empty map as []. A required name need not be described. */
static json *tidy_schema(struct arena *arena, const json *listed)
{
    json *schema = json_copy(arena, listed);
    if (json_is_nothing(json_get(schema, "required")))
        json_remove(schema, "required");
    const json *declared = json_get(schema, "properties");
    if (!declared ||
        !(json_is_nothing(declared) || json_is_object(declared) || (json_is_array(declared) && !json_count(declared))))
        return schema;
    json *properties = json_set(arena, schema, "properties",
                                json_count(declared) ? json_copy(arena, declared) : json_new_object(arena));
    JSON_EACH (name, json_get(schema, "required"))
        if (json_is_string(name.value) && !json_get(properties, json_text(name.value)))
            json_set_object(arena, properties, json_text(name.value));
    return schema;
}

static struct error *compile_tool(struct mcp_functions *compiled, const json *listed, const char *name)
{
    struct arena *arena = compiled->arena;
    const json *schema = json_get(listed, "inputSchema"), *hints = json_get(listed, "annotations"),
               *config = json_get(json_get(compiled->tool->config, "functions"), name);
    if (map_get(compiled->remote_names, name) != listed)
        return error_new(arena, ERROR_INVALID, "the server lists it twice");
    if (!json_is_nothing(schema) && !json_is_object(schema))
        return error_new(arena, ERROR_INVALID, "its inputSchema is %s, not an object", json_type_phrase(schema));
    struct mcp_remote_tool *remote = ARENA_NEW(arena, struct mcp_remote_tool);
    remote->name = name;
    bool is_read_only = json_is_true(json_get(hints, "readOnlyHint"));
    const char *description = json_get_text(listed, "description");
    struct function_definition definition = {.name = legal_name(compiled, name),
                                             .description = description ? description : json_get_text(listed, "title"),
                                             .parameters = json_is_object(schema) ? tidy_schema(arena, schema) : NULL,
                                             .is_write = !is_read_only,
                                             .confirms_by_default =
                                                 !is_read_only && json_is_true(json_get(hints, "destructiveHint")),
                                             .config = config,
                                             .implementation = remote};
    struct function *function;
    struct error *error = mcp_mirrors_find(arena, schema, &remote->mirrors);
    if (error || (error = check_bound_names(arena, json_get(config, "bind"), definition.parameters)) ||
        (error = function_compile(arena, compiled->tool, &definition, NULL, &function)))
        return error;
    if (!config && (error = check_stray_settings(compiled, name, function->signature.name)))
        return error;
    map_put(compiled->names, definition.name, function);
    LIST_PUSH(arena, compiled->functions.list, function);
    return NULL;
}

static void add_tool(struct mcp_functions *compiled, const json *listed)
{
    struct arena *arena = compiled->arena;
    const json *allowed = json_get(compiled->tool->config, "allow");
    const char *name = json_get_text(listed, "name");
    if (json_count(allowed) && !json_has_text(allowed, name))
        return;
    struct error *error =
        name && *name ? compile_tool(compiled, listed, name) : error_new(arena, ERROR_INVALID, "it has no name");
    if (error)
        add_failure(compiled, error_new(arena, ERROR_BAD_REPLY, "%s is left out: %s",
                                        name && *name ? quote(arena, name) : "an entry",
                                        quote(arena, error_describe(arena, error))));
}

static struct error *check_listed(const struct mcp_functions *compiled, const char *field, const char *name)
{
    if (compiled->failure_count >= MAX_FAILURES || map_get(compiled->remote_names, name))
        return NULL;
    struct suggestion suggestion = {.typed = name};
    JSON_EACH (tool, compiled->listed)
        if (json_get_text(tool.value, "name"))
            suggestion_offer(&suggestion, json_get_text(tool.value, "name"));
    return error_new(
        compiled->arena, ERROR_UNKNOWN_FUNCTION, "%s names \"%s\", which the server does not list%s", field, name,
        suggestion.best ? text_format(compiled->arena, "; did you mean %s?", quote(compiled->arena, suggestion.best))
                        : "");
}

bool mcp_functions_compile_more(struct mcp_functions *functions)
{
    for (size_t i = 0; i < TOOLS_AT_A_TIME; i++) {
        if (json_next(&functions->cursor)) {
            add_tool(functions, functions->cursor.value);
            continue;
        }
        JSON_EACH (name, json_get(functions->tool->config, "allow"))
            add_failure(functions, check_listed(functions, "allow", json_text(name.value)));
        JSON_EACH (entry, json_get(functions->tool->config, "functions"))
            add_failure(functions, check_listed(functions, "functions", entry.key));
        if (functions->failure_count > MAX_FAILURES)
            error_append(&functions->failures, error_new(functions->arena, ERROR_BAD_REPLY, "%zu more are left out",
                                                         functions->failure_count - MAX_FAILURES));
        return false;
    }
    return true;
}

struct mcp_functions *mcp_functions_new(const struct tool *tool, const json *listed, const char *digest)
{
    struct arena *arena = arena_new();
    struct mcp_functions *compiled = ARENA_NEW(arena, struct mcp_functions);
    *compiled = (struct mcp_functions){.arena = arena,
                                       .references = 1,
                                       .digest = text_copy(arena, digest),
                                       .tool = tool,
                                       .listed = json_clone(arena, listed),
                                       .remote_names = map_new(arena),
                                       .names = map_new(arena)};
    compiled->cursor = json_begin(compiled->listed);
    JSON_EACH (entry, compiled->listed) {
        const char *name = json_get_text(entry.value, "name");
        if (name && !map_get(compiled->remote_names, name))
            map_put(compiled->remote_names, name, entry.value);
    }
    JSON_EACH (entry, json_get(tool->config, "functions"))
        if ((json_get(entry.value, "bind") || json_get(entry.value, "confirm") || json_get(entry.value, "if") ||
             json_get(entry.value, "max_failures")) &&
            !map_get(compiled->remote_names, entry.key) && compiled->stray_settings.count < MAX_FAILURES)
            LIST_PUSH(arena, compiled->stray_settings, entry.key);
    return compiled;
}

struct mcp_functions *mcp_functions_ref(struct mcp_functions *functions)
{
    functions->references++;
    return functions;
}

void mcp_functions_unref(void *functions)
{
    struct mcp_functions *compiled = functions;
    if (compiled && !--compiled->references)
        arena_free(compiled->arena);
}
