#include "tool/arguments.h"

#include <ctype.h>
#include <string.h>

static const char *skip_marks(const char *name)
{
    while (*name && *name != '[' && !isalnum((unsigned char)*name))
        name++;
    return name;
}

/* Backends read Customer_Id, customer.id and customer_id[] as customer_id. */
static bool could_pass_for(const char *name, const char *bound)
{
    for (;; name++, bound++) {
        name = skip_marks(name);
        bound = skip_marks(bound);
        if (!*bound || tolower((unsigned char)*name) != tolower((unsigned char)*bound))
            return !*bound && (!*name || *name == '[');
    }
}

static bool is_bound(const struct function *function, const char *name)
{
    if (json_get(json_get(function->signature.parameters, "properties"), name))
        return false;
    LIST_EACH (binding, function->bindings)
        if (could_pass_for(name, binding->name))
            return true;
    return false;
}

struct error *arguments_validate(struct arena *arena, const struct function *function, const json *given, json **out)
{
    if (!json_is_object(given))
        return error_new(arena, ERROR_INVALID_ARGUMENTS, "the arguments must be a JSON object, not %s",
                         json_type_phrase(given));
    *out = json_new_object(arena);
    JSON_EACH (argument, given)
        if (!is_bound(function, argument.key))
            json_add(arena, *out, slice_of(argument.key), argument.value);
    struct error *faults = schema_validate(arena, function->schema, *out);
    if (!faults)
        return NULL;
    struct error *error = error_new(arena, ERROR_INVALID_ARGUMENTS, "%s", error_describe(arena, faults));
    error->pointer = faults->pointer;
    return error;
}

/* customer_id is text, and the parameter that it fills may be declared a number; or the other way round. */
static const json *as_declared(struct arena *arena, const json *value, const json *schema)
{
    const char *type = json_get_text(schema, "type");
    if (text_equal(type, "string") && json_is_number(value))
        return json_new_slice(arena, json_print(arena, value));
    if (!json_is_string(value) || (!text_equal(type, "integer") && !text_equal(type, "number")))
        return value;
    const json *number = json_parse_or_null(arena, json_slice(value));
    return json_is_number(number) && slice_equal(json_print(arena, number), json_slice(value)) ? number : value;
}

json *arguments_bind(struct arena *arena, const struct function *function, const struct caller *caller,
                     const json *arguments)
{
    json *bound = json_copy(arena, arguments);
    LIST_EACH (binding, function->bindings)
        json_set(arena, bound, binding->name,
                 as_declared(arena, expression_evaluate(arena, binding->source, caller->trusted), binding->schema));
    return bound;
}
