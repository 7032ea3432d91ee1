#include "schema/node.h"

struct walk {
    struct arena *arena;
    bool (*visit)(void *user, const struct schema_place *place);
    void *user;
};

static void walk_value(const struct walk *walk, const struct schema *schema, json *value, const char *pointer)
{
    if (!schema || !walk->visit(walk->user, &(struct schema_place){schema->source, value, pointer}))
        return;
    walk_value(walk, schema->reference, value, pointer);
    JSON_EACH (member, value) {
        if (!member.key) {
            if (schema->items)
                walk_value(walk, schema->items, member.value,
                           text_format(walk->arena, "%s/%zu", pointer, member.index));
            continue;
        }
        const struct schema *described = schema_property(schema, (struct slice){member.key, member.key_length});
        if (described || schema->additional_properties)
            walk_value(walk, described ? described : schema->additional_properties, member.value,
                       pointer_join(walk->arena, pointer, member.key));
    }
}

void schema_walk(struct arena *arena, const struct schema *schema, json *value,
                 bool (*visit)(void *user, const struct schema_place *place), void *user)
{
    walk_value(&(struct walk){arena, visit, user}, schema, value, "");
}

static bool add_defaults(void *arena, const struct schema_place *place)
{
    if (json_is_object(place->value))
        JSON_EACH (property, json_get(place->schema, "properties"))
            if (!json_get(place->value, property.key))
                json_set(arena, place->value, property.key, json_clone(arena, json_get(property.value, "default")));
    return true;
}

void schema_fill_defaults(struct arena *arena, const struct schema *schema, json *value)
{
    schema_walk(arena, schema, value, add_defaults, arena);
}

bool schema_has_type(const json *source, const char *type)
{
    return text_equal(json_get_text(source, "type"), type) || json_has_text(json_get(source, "type"), type);
}
