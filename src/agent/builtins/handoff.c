#include "agent/builtins/handoff.h"

#include "agent/agent.h"

#include <string.h>

static const char *target_of(const struct builtin *route)
{
    return json_get_text(route->config, "to");
}

static bool is_open(struct turn *turn, const struct builtin *route)
{
    const struct responder *target;
    return !responder_find(turn, target_of(route), &target);
}

static struct error *transfer(struct builtin_scope *scope, const struct builtin *route,
                              [[maybe_unused]] const json *arguments, json *result)
{
    struct switch_plan plan;
    struct error *error = switch_plan_to(scope->turn, target_of(route), NULL, &plan);
    if (error)
        return error;
    /* Agents that pass a task among themselves keep its custom_data, and the way back to whoever gave it. */
    plan.leaves_way_back = plan.target->class != &agent_class;
    scope->effects.plan = plan;
    scope->effects.parting_words = builtin_phrase(scope, route);
    json_set_text(scope->turn->arena, result, "transferred_to", plan.target->name);
    return NULL;
}

static const struct builtin_class route_class = {.takes_conversation = true, .is_offered = is_open, .run = transfer};

static struct error *check_target(struct compilation *compilation, const char *name, struct responder *from,
                                  struct error **advice)
{
    struct arena *arena = compilation->arena;
    const json *target;
    struct error *error = responder_peek(compilation, name, &target);
    if (error)
        return error;
    if (json_is_false(json_get(target, "active")))
        *advice = error_new(arena, ERROR_INVALID, "this route is off, because \"%s\" is not active", name);
    if (!text_equal(json_get_text(target, "mode"), "listener"))
        return NULL;
    if (from->listener)
        return error_new(arena, ERROR_INVALID, "an agent may have only one route to a listener, and has one to \"%s\"",
                         from->listener);
    from->listener = name;
    return NULL;
}

static struct error *compile_route(struct arena *arena, const json *config, const json *names,
                                   struct builtins *builtins)
{
    char *name = text_format(arena, "transfer_to_%s", json_get_text(config, "to"));
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '_';
    /* Models like to explain themselves, and that must not cost a step. */
    json *parameters = json_new_object(arena);
    json_set_object(arena, parameters, "properties");
    json_set_boolean(arena, parameters, "additionalProperties", true);
    return builtin_compile(
        arena, &(struct builtin_definition){&route_class, name, json_get_text(config, "when"), parameters, config},
        names, builtins);
}

struct error *handoffs_compile(struct compilation *compilation, const json *config, const json *names,
                               struct responder *from, struct builtins *builtins)
{
    struct arena *arena = compilation->arena;
    struct error *errors = NULL;
    JSON_EACH (route, json_get(config, "handoffs")) {
        const char *pointer = text_format(arena, "/handoffs/%zu", route.index);
        struct error *advice = NULL;
        struct error *error =
            error_at(arena, check_target(compilation, json_get_text(route.value, "to"), from, &advice), "to");
        error_append(&error, compile_route(arena, route.value, names, builtins));
        error_append(&errors, error_under(arena, error, pointer));
        error_append(&compilation->advice, error_under(arena, advice, pointer));
    }
    return errors;
}

json *handoffs_describe(struct arena *arena, const struct catalog *catalog, const struct builtins *builtins,
                        const json *groups)
{
    json *routes = json_new_array(arena);
    LIST_EACH (route, builtins->list) {
        if ((*route)->class != &route_class)
            continue;
        const struct responder *target;
        const struct error *closed = responder_look_up(arena, catalog, target_of(*route), groups, &target);
        json *shown = json_push(arena, routes, json_copy(arena, (*route)->config));
        json_set_text(arena, shown, "function", (*route)->function->signature.name);
        json_set_text(arena, shown, "status", closed ? "off" : "on");
        json_set_text(arena, shown, "reason", closed ? closed->message : NULL);
    }
    return routes;
}
