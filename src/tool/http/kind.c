#include "base/embed.h"
#include "tool/http/endpoint.h"

EMBED(http_schema, "tool/http/http.yaml");

static struct error *http_compile(struct compilation *compilation, struct tool *tool)
{
    struct arena *arena = compilation->arena;
    tool->state = ARENA_NEW(arena, struct web_access);
    struct error *errors = web_access_compile(compilation, tool->config, tool->state);
    JSON_EACH (entry, json_get(tool->config, "functions")) {
        const char *pointer = pointer_join(arena, "/functions", entry.key);
        struct function *function;
        struct error *advice = NULL;
        struct error *error = endpoint_compile(compilation, tool, entry.key, entry.value, &advice, &function);
        error_append(&errors, error_under(arena, error, pointer));
        error_append(&compilation->advice, error_under(arena, advice, pointer));
        LIST_PUSH(arena, tool->functions.list, function);
    }
    return errors;
}

const struct tool_kind http_kind = {
    .name = "http",
    .schema = http_schema,
    .compile = http_compile,
    .prepare = endpoint_prepare,
    .start = web_call_start,
    .cancel = web_call_cancel,
};
