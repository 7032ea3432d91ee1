#include "model/lower.h"

#include "model/inline.h"

enum { MAX_NOTED_SCHEMA_BYTES = 1000 };

struct lowering {
    struct arena *arena;
    enum schema_dialect dialect;
};

static json *as_object(struct arena *arena, const json *schema)
{
    return json_is_object(schema) ? json_copy(arena, schema) : json_new_object(arena);
}

static void add_note(struct arena *arena, json *schema, const char *note)
{
    const char *description = json_get_text(schema, "description");
    json_set_text(arena, schema, "description", description ? text_format(arena, "%s (%s)", description, note) : note);
}

static json *united(struct arena *arena, const json *left, const json *right)
{
    json *all = json_is_array(left) ? json_copy(arena, left) : json_new_array(arena);
    JSON_EACH (item, right)
        if (!json_has_text(all, json_text(item.value)))
            json_push(arena, all, item.value);
    return all;
}

/* A property that two alternatives describe differently, such as the one that tells them apart, may be either. */
static void add_properties(struct arena *arena, json *schema, const json *part, const char *combination)
{
    json *properties = json_set(arena, schema, "properties", as_object(arena, json_get(schema, "properties")));
    JSON_EACH (property, json_get(part, "properties")) {
        const json *earlier = json_get(properties, property.key);
        if (!earlier) {
            json_add(arena, properties, slice_of(property.key), property.value);
        } else if (!json_equal(earlier, property.value)) {
            const json *listed = json_count(earlier) == 1 ? json_get(earlier, combination) : NULL;
            json *both = json_new_object(arena);
            json *forms = json_set(arena, both, combination,
                                   json_is_array(listed) ? json_copy(arena, listed) : json_new_array(arena));
            json_push(arena, forms, json_count(forms) ? NULL : earlier);
            json_push(arena, forms, property.value);
            json_set(arena, properties, property.key, both);
        }
    }
}

static void absorb(struct arena *arena, json *schema, const json *part)
{
    JSON_EACH (keyword, part) {
        if (text_equal(keyword.key, "properties"))
            add_properties(arena, schema, part, "allOf");
        else if (text_equal(keyword.key, "required"))
            json_set(arena, schema, "required", united(arena, json_get(schema, "required"), keyword.value));
        else if (!json_get(schema, keyword.key))
            json_set(arena, schema, keyword.key, keyword.value);
    }
}

/* A copy of the schema with its inlined $ref and its allOf worked in. */
static json *flatten(struct arena *arena, const json *source)
{
    json *schema = as_object(arena, source);
    json_remove(schema, "$ref");
    json_remove(schema, "allOf");
    if (json_get(source, "$ref"))
        absorb(arena, schema, flatten(arena, json_get(source, "$ref")));
    JSON_EACH (part, json_get(source, "allOf"))
        absorb(arena, schema, flatten(arena, part.value));
    return schema;
}

static const json *take_alternatives(json *schema)
{
    const json *alternatives = json_get(schema, "anyOf") ? json_get(schema, "anyOf") : json_get(schema, "oneOf");
    json_remove(schema, "anyOf");
    json_remove(schema, "oneOf");
    return alternatives;
}

static bool is_null_type(const json *schema)
{
    return text_equal(json_get_text(schema, "type"), "null");
}

static json *listed_values(struct arena *arena, const json *schema)
{
    json *values =
        json_is_array(json_get(schema, "enum")) ? json_copy(arena, json_get(schema, "enum")) : json_new_array(arena);
    json_push(arena, values, json_count(values) ? NULL : json_get(schema, "const"));
    return values;
}

/* Alternative objects become one with all their properties, and alternative values one enum. Otherwise the first
 * stands. */
static void merge_alternatives(struct arena *arena, json *schema)
{
    struct buffer requirements = {.arena = arena};
    json *values = json_new_array(arena), *first = NULL;
    size_t count = 0, counted_values = 0;
    JSON_EACH (alternative, take_alternatives(schema)) {
        json *form = flatten(arena, alternative.value);
        merge_alternatives(arena, form);
        if (is_null_type(form))
            continue;
        first = first ? first : form;
        count++;
        counted_values += json_count(listed_values(arena, form)) > 0;
        values = united(arena, values, listed_values(arena, form));
        if (json_get(form, "properties"))
            add_properties(arena, schema, form, "anyOf");
        if (json_count(json_get(form, "required")))
            buffer_join(&requirements, " or ", json_print(arena, json_get(form, "required")).data);
    }
    if (count > 1 && json_get(schema, "properties")) {
        json_set_text(arena, schema, "type", "object");
        if (requirements.length)
            add_note(arena, schema, text_format(arena, "Give %s.", buffer_text(&requirements)));
        return;
    }
    if (count > 1) {
        json_remove(first, "const");
        json_remove(first, "enum");
        json_set(arena, first, "enum", counted_values == count ? values : NULL);
    }
    absorb(arena, schema, first);
}

static const char *choose_type(struct arena *arena, const json *schema)
{
    const json *declared = json_get(schema, "type");
    JSON_EACH (type, declared)
        if (!text_equal(json_text(type.value), "null"))
            return json_text(type.value);
    if (json_is_string(declared) && !is_null_type(schema))
        return json_text(declared);
    const json *example = json_at(listed_values(arena, schema), 0);
    if (json_is_number(example) || json_type(example) == JSON_BOOLEAN)
        return json_is_number(example) ? "number" : "boolean";
    return json_get(schema, "properties") ? "object" : json_get(schema, "items") ? "array" : "string";
}

static void lower_rules(struct lowering *lowering, const json *schema, json *lowered)
{
    static const char openapi_rules[] = " minimum maximum minLength maxLength pattern minItems maxItems ";
    static const char other_rules[] = " exclusiveMinimum exclusiveMaximum multipleOf uniqueItems format default ";
    struct arena *arena = lowering->arena;
    struct buffer notes = {.arena = arena};
    json *values = listed_values(arena, schema), *texts = json_new_array(arena);
    JSON_EACH (value, values)
        json_push(arena, texts, json_slice(value.value).length ? value.value : NULL);
    if (json_count(texts) && text_equal(json_get_text(lowered, "type"), "string"))
        json_set(arena, lowered, "enum", texts);
    else if (json_count(values))
        buffer_format(&notes, "one of %s", json_print(arena, values).data);
    JSON_EACH (keyword, schema) {
        bool is_in_openapi = text_has_word(openapi_rules, slice_of(keyword.key));
        if (is_in_openapi && lowering->dialect == DIALECT_OPENAPI)
            json_set(arena, lowered, keyword.key, keyword.value);
        else if (is_in_openapi || text_has_word(other_rules, slice_of(keyword.key)))
            buffer_join(&notes, "; ",
                        text_format(arena, "%s: %s", keyword.key, json_to_text(arena, keyword.value).data));
    }
    if (notes.length)
        add_note(arena, lowered, buffer_text(&notes));
}

static json *lower_value(struct lowering *lowering, const json *source);

/* A tuple becomes a list of any of its members. */
static const json *items_of(struct arena *arena, const json *schema)
{
    const json *items = json_get(schema, json_get(schema, "prefixItems") ? "prefixItems" : "items");
    if (!json_is_array(items))
        return items;
    json *any = json_new_object(arena), *forms = json_set_array(arena, any, "anyOf");
    JSON_EACH (item, items)
        json_push(arena, forms, item.index && json_equal(item.value, json_at(items, 0)) ? NULL : item.value);
    return any;
}

/* Otherwise a map would look like an object that holds nothing. */
static void note_other_keys(struct lowering *lowering, const json *values, json *lowered)
{
    struct arena *arena = lowering->arena;
    if (json_count(values))
        add_note(
            arena, lowered,
            text_format(arena, "any keys, each with a value like %s",
                        text_excerpt(arena, json_print(arena, lower_value(lowering, values)), MAX_NOTED_SCHEMA_BYTES)));
}

/* Builds the lowered schema from nothing, so that no keyword that the provider might refuse can come along. */
static json *lower_flat(struct lowering *lowering, const json *schema)
{
    struct arena *arena = lowering->arena;
    json *lowered = json_new_object(arena);
    const char *type = json_text(json_set_text(arena, lowered, "type", choose_type(arena, schema)));
    json_set_text(arena, lowered, "description", json_get_text(schema, "description"));
    lower_rules(lowering, schema, lowered);
    if (lowering->dialect == DIALECT_OPENAPI && json_has_text(json_get(schema, "type"), "null"))
        json_set_boolean(arena, lowered, "nullable", true);
    if (text_equal(type, "array"))
        json_set(arena, lowered, "items", lower_value(lowering, items_of(arena, schema)));
    if (!text_equal(type, "object"))
        return lowered;
    note_other_keys(lowering, json_get(schema, "additionalProperties"), lowered);
    json *properties = json_set_object(arena, lowered, "properties"), *required = json_new_array(arena);
    JSON_EACH (property, json_get(schema, "properties"))
        if (!json_is_false(property.value))
            json_add(arena, properties, slice_of(property.key), lower_value(lowering, property.value));
    JSON_EACH (name, json_get(schema, "required"))
        json_push(arena, required, json_get(properties, json_text(name.value)) ? name.value : NULL);
    json_set(arena, lowered, "required", json_count(required) ? required : NULL);
    return lowered;
}

static json *lower_value(struct lowering *lowering, const json *source)
{
    struct arena *arena = lowering->arena;
    json *schema = flatten(arena, source);
    const json *alternatives = json_get(schema, "anyOf") ? json_get(schema, "anyOf") : json_get(schema, "oneOf");
    json *forms = json_new_array(arena);
    JSON_EACH (alternative, alternatives)
        json_push(arena, forms, is_null_type(alternative.value) ? NULL : alternative.value);
    bool has_own_shape = json_get(schema, "properties") || json_get(schema, "items") || json_get(schema, "enum");
    if (lowering->dialect == DIALECT_OPENAPI && json_count(forms) > 1 && !has_own_shape) {
        json *lowered = json_new_object(arena), *lowered_forms = json_set_array(arena, lowered, "anyOf");
        json_set_text(arena, lowered, "description", json_get_text(schema, "description"));
        JSON_EACH (form, forms) {
            json *typed = flatten(arena, form.value);
            json_set(arena, typed, "type", json_get(typed, "type") ? NULL : json_get(schema, "type"));
            json_push(arena, lowered_forms, lower_value(lowering, typed));
        }
        return lowered;
    }
    merge_alternatives(arena, schema);
    return lower_flat(lowering, schema);
}

/* Even OpenAI refuses an array that does not say what it holds. */
static json *give_arrays_items(struct arena *arena, const json *value, bool is_map_of_schemas)
{
    static const char data_keywords[] = " const enum default example examples ";
    static const char map_keywords[] = " properties patternProperties $defs definitions ";
    json *copy = json_copy(arena, value);
    JSON_EACH (member, copy) {
        bool is_keyword = member.key && !is_map_of_schemas;
        if (json_count(member.value) && !(is_keyword && text_has_word(data_keywords, slice_of(member.key))))
            json_replace(member.value,
                         give_arrays_items(arena, member.value,
                                           is_keyword && text_has_word(map_keywords, slice_of(member.key))));
    }
    const json *type = is_map_of_schemas ? NULL : json_get(copy, "type");
    if ((text_equal(json_text(type), "array") || json_has_text(type, "array")) && !json_get(copy, "items"))
        json_set_object(arena, copy, "items");
    return copy;
}

json *lower_parameters(struct arena *arena, const json *parameters, enum schema_dialect dialect)
{
    static const char *const refused_at_root[] = {"not", "enum", "const", "if", "then", "else"};
    struct lowering lowering = {arena, dialect};
    json *root = flatten(arena, inline_references(arena, parameters, dialect != DIALECT_FULL));
    merge_alternatives(arena, root);
    json_set_text(arena, root, "type", "object");
    json_set(arena, root, "properties", as_object(arena, json_get(root, "properties")));
    for (size_t i = 0; i < COUNT_OF(refused_at_root); i++)
        json_remove(root, refused_at_root[i]);
    return dialect == DIALECT_FULL ? give_arrays_items(arena, root, false) : lower_flat(&lowering, root);
}
