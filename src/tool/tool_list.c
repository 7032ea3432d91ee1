#include "tool/tool_list.h"

#include "base/map.h"

static struct error *claim_names(struct arena *arena, struct map *owners, const struct tool *tool)
{
    LIST_EACH (function, tool->functions.list) {
        const struct tool *owner = map_put(owners, (*function)->signature.name, (void *)tool);
        if (owner)
            return error_new(arena, ERROR_INVALID,
                             "the tools %s and %s both have a function %s; give one of them a prefix", owner->name,
                             tool->name, (*function)->signature.name);
    }
    return NULL;
}

struct error *tool_list_compile(struct compilation *compilation, const json *names, struct tool_list *tools)
{
    struct arena *arena = compilation->arena;
    struct map owners = {0};
    struct error *errors = NULL;
    JSON_EACH (name, names) {
        const struct tool *tool;
        struct error *error =
            compilation->require(compilation, tool_type.name, json_text(name.value), (const void **)&tool);
        if (!error) {
            LIST_PUSH(arena, tools->list, tool);
            error = claim_names(arena, &owners, tool);
        }
        error_append(&errors, error_at_index(arena, error, name.index));
    }
    map_clear(&owners);
    return errors;
}
