#include "tool/openapi/fields.h"

#include "schema/schema.h"

static bool is_only_null(const json *schema)
{
    return text_equal(json_get_text(schema, "type"), "null");
}

static bool is_object(const json *schema)
{
    const json *type = json_get(schema, "type");
    if (type)
        return schema_has_type(schema, "object") && json_count(type) <= 1U + schema_has_type(schema, "null");
    JSON_EACH (part, json_get(schema, "allOf"))
        if (is_object(part.value))
            return true;
    JSON_EACH (branch, json_get(schema, "anyOf"))
        if (!is_object(branch.value) && !is_only_null(branch.value))
            return false;
    return json_get(schema, "anyOf") || json_get(schema, "required") || json_get(schema, "additionalProperties");
}

/* Notes under each name the different schemas that the branches give it. */
static void pool(struct arena *arena, const json *schema, json *variants, struct fields *fields)
{
    const json *others = json_get(schema, "additionalProperties");
    if (others && !json_is_false(others))
        fields->others = others;
    JSON_EACH (property, json_get(schema, "properties")) {
        json *known = json_get(variants, property.key);
        bool is_new = true;
        JSON_EACH (variant, known)
            is_new &= !json_equal(variant.value, property.value);
        if (is_new)
            json_push(arena, known ? known : json_set_array(arena, variants, property.key), property.value);
    }
    JSON_EACH (branch, json_get(schema, "anyOf"))
        pool(arena, branch.value, variants, fields);
    JSON_EACH (part, json_get(schema, "allOf"))
        pool(arena, part.value, variants, fields);
}

/* A required name that nothing describes takes any value. */
static void declare_required(struct arena *arena, const json *required, json *properties)
{
    JSON_EACH (name, required)
        if (!json_get(properties, json_text(name.value)))
            json_set_object(arena, properties, json_text(name.value));
}

/*
 * A branch keeps only its required fields, and those on which branches differ. One that is itself a choice adds each
 * of its own, on top of outer. False where some branch then admits anything.
 */
static bool add_branches(struct arena *arena, const json *choice, const json *outer, const json *variants,
                         struct fields *fields)
{
    bool all_constrain = true;
    JSON_EACH (branch, json_get(choice, "anyOf")) {
        if (is_only_null(branch.value))
            continue;
        json *kept = json_new_object(arena), *properties = json_set_object(arena, kept, "properties");
        json *required = json_set_array(arena, kept, "required");
        const json *sources[] = {outer, branch.value};
        for (size_t i = 0; i < COUNT_OF(sources); i++) {
            JSON_EACH (name, json_get(sources[i], "required"))
                if (!json_has_text(required, json_text(name.value)))
                    json_push(arena, required, name.value);
            JSON_EACH (property, json_get(sources[i], "properties"))
                if (json_count(json_get(variants, property.key)) > 1)
                    json_set(arena, properties, property.key, property.value);
        }
        declare_required(arena, required, fields->properties);
        if (json_get(branch.value, "anyOf")) {
            all_constrain &= add_branches(arena, branch.value, kept, variants, fields);
        } else {
            json_push(arena, fields->branches, kept);
            all_constrain &= json_count(required) || json_count(properties);
        }
    }
    return all_constrain;
}

bool fields_find(struct arena *arena, const json *schema, struct fields *out)
{
    *out = (struct fields){json_new_object(arena), json_get(schema, "required"), json_new_array(arena)};
    if (!is_object(schema))
        return false;
    json *variants = json_new_object(arena);
    pool(arena, schema, variants, out);
    JSON_EACH (field, variants) {
        json *choice = json_new_object(arena);
        json_set(arena, choice, "anyOf", field.value);
        json_add(arena, out->properties, slice_of(field.key),
                 json_count(field.value) > 1 ? choice : json_at(field.value, 0));
    }
    if (!out->others && !json_count(variants) && !json_is_false(json_get(schema, "additionalProperties")))
        out->others = json_new_boolean(arena, true);
    declare_required(arena, out->required, out->properties);
    if (!add_branches(arena, schema, NULL, variants, out))
        out->branches = json_new_array(arena);
    return true;
}

static void add_renamed(struct arena *arena, const json *properties, const json *required, const json *names, json *to)
{
    JSON_EACH (property, properties) {
        const char *name = json_get_text(names, property.key);
        json *all = name ? json_get(to, "properties") : NULL;
        if (name)
            json_set(arena, all ? all : json_set_object(arena, to, "properties"), name, property.value);
    }
    JSON_EACH (field, required) {
        const json *name = json_get(names, json_text(field.value));
        json *all = json_get(to, "required");
        if (name)
            json_push(arena, all ? all : json_set_array(arena, to, "required"), name);
    }
}

void fields_add_to(struct arena *arena, const struct fields *fields, const json *names, json *schema)
{
    add_renamed(arena, fields->properties, fields->required, names, schema);
    json *branches = json_count(fields->branches) ? json_set_array(arena, schema, "anyOf") : NULL;
    JSON_EACH (branch, fields->branches)
        add_renamed(arena, json_get(branch.value, "properties"), json_get(branch.value, "required"), names,
                    json_push(arena, branches, json_new_object(arena)));
    if (fields->others || branches)
        json_set(arena, schema, "additionalProperties",
                 fields->others ? fields->others : json_new_boolean(arena, false));
}
