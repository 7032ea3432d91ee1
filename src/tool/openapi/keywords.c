#include "tool/openapi/keywords.h"

#include "base/regex.h"

#include <strings.h>

enum { MAX_DEFAULT_BYTES = 200 };

bool keywords_mean_file(const json *keywords)
{
    const char *encoding = json_get_text(keywords, "contentEncoding"),
               *media_type = json_get_text(keywords, "contentMediaType");
    return text_equal(json_get_text(keywords, "format"), "binary") ||
           text_equal(json_get_text(keywords, "type"), "file") || text_equal(encoding, "binary") ||
           (media_type && !encoding && !text_ends_with(media_type, "json"));
}

static void add_type(struct arena *arena, json *types, const json *written)
{
    static const char *const known[] = {"string", "integer", "number", "boolean", "array", "object", "null"};
    const char *name = json_type(written) == JSON_NULL ? "null" : json_text(written);
    for (size_t i = 0; name && i < COUNT_OF(known); i++)
        if (strcasecmp(name, known[i]) == 0 && !json_has_text(types, known[i]))
            json_push(arena, types, json_new_text(arena, known[i]));
}

static json *types_of(struct arena *arena, const struct merged *merged)
{
    const json *written = json_get(merged->keywords, "type");
    json *types = json_new_array(arena);
    add_type(arena, types, written);
    JSON_EACH (type, json_is_array(written) ? written : NULL)
        add_type(arena, types, type.value);
    if (!written && (merged->properties || json_get(merged->keywords, "items")))
        add_type(arena, types, json_new_text(arena, merged->properties ? "object" : "array"));
    if (json_count(types) && merged->is_nullable)
        add_type(arena, types, json_new_null(arena));
    return types;
}

/* In YAML, the 2.1 of a text's enum is a number unless somebody remembered the quotes. */
static const json *as_type(struct arena *arena, const json *value, const json *types)
{
    bool is_only_text = json_has_text(types, "string") && json_count(types) == 1U + json_has_text(types, "null");
    if (is_only_text && (json_is_number(value) || json_type(value) == JSON_BOOLEAN))
        return json_new_slice(arena, json_print(arena, value));
    if (!json_is_string(value) || !json_count(types) || json_has_text(types, "string"))
        return value;
    const json *parsed = json_parse_or_null(arena, json_slice(value));
    return parsed ? parsed : value;
}

static void convert_enum(struct arena *arena, const struct merged *merged, const json *types, json *schema)
{
    json *values = json_set_array(arena, schema, "enum");
    bool has_null = false;
    JSON_EACH (value, json_get(merged->keywords, "enum")) {
        json_push(arena, values, as_type(arena, value.value, types));
        has_null |= json_is_nothing(value.value);
    }
    if (merged->is_nullable && !has_null)
        json_push(arena, values, json_new_null(arena));
}

/* Before 3.1, exclusiveMinimum was a flag on minimum. */
static void convert_bounds(struct arena *arena, const json *keywords, json *schema)
{
    static const char *const bounds[][2] = {{"minimum", "exclusiveMinimum"}, {"maximum", "exclusiveMaximum"}};
    static const char *const counts[] = {"minLength", "maxLength",     "minItems",
                                         "maxItems",  "minProperties", "maxProperties"};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        const json *bound = json_get(keywords, bounds[i][0]), *exclusive = json_get(keywords, bounds[i][1]);
        if (json_is_number(bound))
            json_set(arena, schema, bounds[i][json_is_true(exclusive)], bound);
        if (json_is_number(exclusive))
            json_set(arena, schema, bounds[i][1], exclusive);
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const json *count = json_get(keywords, counts[i]);
        if (json_is_integer(count) && json_number(count) >= 0)
            json_set(arena, schema, counts[i], count);
    }
    if (json_number(json_get(keywords, "multipleOf")) > 0)
        json_set(arena, schema, "multipleOf", json_get(keywords, "multipleOf"));
    if (json_is_true(json_get(keywords, "uniqueItems")))
        json_set_boolean(arena, schema, "uniqueItems", true);
}

json *keywords_convert(struct arena *arena, const struct merged *merged, size_t max_enum_values)
{
    const json *keywords = merged->keywords, *types = types_of(arena, merged);
    json *schema = json_new_object(arena);
    json_set(arena, schema, "type", json_count(types) > 1 ? types : json_at(types, 0));
    const json *values = json_get(keywords, "enum"), *constant = json_get(keywords, "const");
    /* An enum on a list is meant for its items, and no list could satisfy it. */
    bool is_misplaced = json_has_text(types, "array") && !json_is_array(json_at(values, 0));
    if (json_is_array(values) && json_count(values) && json_count(values) <= max_enum_values && !is_misplaced)
        convert_enum(arena, merged, types, schema);
    if (constant && merged->is_nullable) {
        json *both = json_set_array(arena, schema, "enum");
        json_push(arena, both, constant);
        json_push(arena, both, json_new_null(arena));
    } else {
        json_set(arena, schema, "const", constant);
    }
    json_set_text(arena, schema, "format", json_get_text(keywords, "format"));
    json_set_text(arena, schema, "contentEncoding", json_get_text(keywords, "contentEncoding"));
    const json *pattern = json_get(keywords, "pattern"), *fallback = json_get(keywords, "default");
    bool may_be_text = !json_count(types) || json_has_text(types, "string");
    if (may_be_text && json_is_string(pattern) &&
        !regex_compile(arena, json_slice(pattern), &(const struct regex *){0}))
        json_set(arena, schema, "pattern", pattern);
    convert_bounds(arena, keywords, schema);
    if (!json_is_nothing(fallback) && !json_count(fallback) && json_slice(fallback).length <= MAX_DEFAULT_BYTES)
        json_set(arena, schema, "default", as_type(arena, fallback, types));
    return schema;
}
