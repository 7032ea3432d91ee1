#include "tool/invoke.h"

json *functions_describe(struct arena *arena, const struct functions *functions)
{
    json *described = json_new_array(arena);
    LIST_EACH (function, functions->list) {
        const struct signature *signature = &(*function)->signature;
        json *entry = json_push(arena, described, json_new_object(arena));
        json_set_text(arena, entry, "name", signature->name);
        json_set_text(arena, entry, "tool", (*function)->tool->name);
        json_set(arena, entry, "description", json_new_slice(arena, slice_of(signature->description)));
        json_set(arena, entry, "parameters", signature->parameters);
    }
    return described;
}

struct error *functions_not_found(struct arena *arena, const struct functions *functions, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    LIST_EACH (function, functions->list)
        suggestion_offer(&suggestion, (*function)->signature.name);
    return error_new(arena, ERROR_UNKNOWN_FUNCTION, "there is no function \"%s\"; %s", name,
                     suggestion.best ? text_format(arena, "did you mean %s?", suggestion.best)
                                     : "use only those that are listed");
}

static struct error *find_function(const struct invocation *invocation, const struct function **out)
{
    const struct toolset *toolset = &invocation->toolset;
    *out = functions_find(&toolset->functions, invocation->name);
    if (!*out)
        return toolset->failures ? toolset->failures
                                 : functions_not_found(toolset->arena, &toolset->functions, invocation->name);
    LIST_EACH (other, toolset->functions.list)
        if (*other != *out && text_equal((*other)->signature.name, invocation->name))
            return error_new(toolset->arena, ERROR_CONFLICT,
                             "the tools %s and %s both have a function %s; name the tool too", (*out)->tool->name,
                             (*other)->tool->name, invocation->name);
    return NULL;
}

static void on_tools_ready(void *data)
{
    struct invocation *invocation = data;
    const struct function *function;
    struct error *error = find_function(invocation, &function);
    if (error) {
        invocation->on_done(invocation->user, &(struct tool_outcome){.error = error});
        return;
    }
    dispatch_start(&(struct dispatch_request){.runtime = invocation->toolset.runtime,
                                              .function = function,
                                              .arguments = invocation->arguments,
                                              .caller = invocation->toolset.caller,
                                              .is_approved = invocation->is_approved,
                                              .wants_trace = invocation->wants_trace,
                                              .on_done = invocation->on_done,
                                              .user = invocation->user});
}

void invocation_start(struct invocation *invocation)
{
    invocation->toolset.on_ready = on_tools_ready;
    invocation->toolset.user = invocation;
    toolset_open(&invocation->toolset);
}
