#include "conversation/functions/builtin.h"

#include "base/clock.h"
#include "conversation/context.h"
#include "conversation/handover/operator.h"
#include "tool/claims.h"
#include "tool/dispatch.h"
#include "tool/kind.h"

static void start(struct tool_call *call)
{
    struct builtin_scope *scope = CONTAINER_OF(call->caller, struct builtin_scope, caller);
    const struct builtin *builtin = call->function->implementation;
    json *result = json_new_object(call->arena);
    struct error *error;
    if (builtin->class->takes_conversation && (scope->effects.plan.target || scope->effects.end_reason))
        error = error_new(call->arena, ERROR_CONFLICT,
                          "not done: an earlier call of this step has already transferred or ended the conversation");
    else if (builtin->class->takes_conversation && scope->effects.has_refusal)
        error = error_new(call->arena, ERROR_CONFLICT,
                          "not done, because an answer of this step was refused; call it again if needed");
    else
        error = builtin->class->run(scope, builtin, json_clone(scope->turn->arena, call->arguments), result);
    tool_call_finish(call, result, error);
}

/* A call finishes as it starts, so there is never one to cancel. */
static const struct tool_kind kind = {.name = "builtin", .start = start};

static const struct tool tool = {
    .name = "builtins", .kind = &kind, .timeout_ms = MINUTE_MS, .max_response_bytes = DISPATCH_MAX_ARGUMENT_BYTES};

struct error *builtin_compile(struct arena *arena, const struct builtin_definition *definition, const json *names,
                              struct builtins *builtins)
{
    struct builtin *builtin = ARENA_NEW(arena, struct builtin);
    *builtin = (struct builtin){.class = definition->class, .config = definition->config, .data = definition->data};
    LIST_PUSH(arena, builtins->list, builtin);
    const char *guidance = json_get_text(definition->config, "guidance");
    struct function_definition function = {.name = definition->name,
                                           .description =
                                               guidance ? text_format(arena, "%s %s", definition->description, guidance)
                                                        : definition->description,
                                           .parameters = definition->parameters,
                                           .implementation = builtin};
    struct error *errors = function_compile(arena, &tool, &function, NULL, &builtin->function);
    error_append(&errors, context_compile_condition(arena, definition->config, "if", names, &builtin->condition));
    error_append(&errors, context_compile_text(arena, definition->config, "say", names, &builtin->phrase));
    return errors;
}

const struct builtin *builtin_of(const struct function *function)
{
    return function && function->tool == &tool ? function->implementation : NULL;
}

bool builtin_is_offered(struct builtin_scope *scope, const struct builtin *builtin)
{
    const struct builtin_class *class = builtin->class;
    /* Nobody takes a conversation away from a person. */
    if (class->takes_conversation && operator_is_talking(scope->turn))
        return false;
    return expression_holds(scope->turn->arena, builtin->condition,
                            claims_guestless_context(scope->turn->arena, &scope->caller)) &&
           (!class->is_offered || class->is_offered(scope->turn, builtin));
}

const char *builtin_phrase(struct builtin_scope *scope, const struct builtin *builtin)
{
    return template_render(scope->turn->arena, builtin->phrase, scope->caller.context);
}
