/* From an agent's configuration to a struct agent. agent_turn.c runs it. */
#include "dialog/agent.h"

#include "base/embed.h"
#include "base/map.h"

EMBED(agent_schema, "dialog/agent.yaml");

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

static struct error *compile_tools(struct compilation *compilation, const json *names, struct tool_list *tools)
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

static struct error *compile_text(struct arena *arena, const json *config, const char *key, const struct template **out)
{
    return error_at(
        arena, template_compile(arena, json_get_text(config, key), expression_conversation_names(arena), out), key);
}

static struct error *agent_compile(struct compilation *compilation, const json *config, const void **out)
{
    struct arena *arena = compilation->arena;
    struct agent *agent = ARENA_NEW(arena, struct agent);
    agent->max_steps = json_get_integer(config, "max_steps");
    struct error *errors = responder_compile(compilation, config, &agent_class, &agent->responder);
    struct error *no_model = compilation->require(compilation, model_type.name, json_get_text(config, "model"),
                                                  (const void **)&agent->model);
    error_append(&errors, error_at(arena, no_model, "model"));
    error_append(&errors, compile_text(arena, config, "prompt", &agent->prompt));
    error_append(&errors, compile_text(arena, config, "greeting", &agent->greeting));
    error_append(&errors,
                 error_at(arena, compile_tools(compilation, json_get(config, "tools"), &agent->tools), "tools"));
    *out = agent;
    return errors;
}

const struct resource_type agent_type = {
    .name = "agents",
    .singular = "agent",
    .schema = agent_schema,
    .compile = agent_compile,
};
