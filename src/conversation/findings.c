#include "conversation/findings.h"

#include "conversation/start.h"

struct error *findings_apply(struct turn *turn, const struct findings *findings)
{
    struct arena *arena = turn->arena;
    if (findings->customer_id) {
        json *identity = json_new_object(arena);
        json_set_text(arena, identity, "customer_id", findings->customer_id);
        json_set_boolean(arena, identity, "by_function", true);
        struct error *error = start_identify(turn, identity);
        if (error)
            return error;
    }
    if (!findings->variables)
        return NULL;
    /* A new object, since calls that are still running read the old one. */
    json *variables = json_new_object(arena);
    json_merge(arena, variables, state_get(turn->state, STATE_VARIABLES));
    JSON_EACH (variable, json_clone(arena, findings->variables)) {
        if (json_is_nothing(variable.value))
            json_remove(variables, variable.key);
        else
            json_set(arena, variables, variable.key, variable.value);
    }
    turn_set_state(turn, STATE_VARIABLES, variables);
    turn->findings_count++;
    return NULL;
}
