#include "tool/claims.h"

void claims_add_names(struct arena *arena, json *context)
{
    json_set(arena, context, "unverified_parameters", json_get(context, "call_parameters"));
    json_set(arena, context, "unverified_phone_number", json_get(context, "phone_number"));
}

static const json *without_claim(struct arena *arena, const json *context, const json *trusted, const char *name)
{
    if (!json_get(context, name) || json_get(trusted, name))
        return context;
    json *copy = json_copy(arena, context);
    json_remove(copy, name);
    return copy;
}

const json *claims_verified_context(struct arena *arena, const struct caller *caller)
{
    return without_claim(arena, without_claim(arena, caller->context, caller->trusted, "phone_number"), caller->trusted,
                         "call_parameters");
}

const json *claims_guestless_context(struct arena *arena, const struct caller *caller)
{
    /* A guest cannot give a number. A call back has one, but may carry a guest's parameters. */
    bool is_incoming_call = json_get(caller->context, "phone_number") && !json_get(caller->context, "messenger") &&
                            text_equal(json_get_text(caller->context, "direction"), "inbound");
    return is_incoming_call ? caller->context
                            : without_claim(arena, caller->context, caller->trusted, "call_parameters");
}
