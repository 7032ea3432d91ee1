#include "tool/openapi/offer.h"

#include "tool/names.h"
#include "tool/openapi/keywords.h"

#include <string.h>

enum { MAX_NESTING = 24, MAX_EFFORT = 500000, MAX_REFERENCE_DEPTH = 1000, FIELD_DEPTH = 1 };

/* Each is tried in turn until the result fits. Words go before structure, which a model cannot guess. */
static const struct detail {
    size_t field_prose_bytes, nested_prose_bytes;
    bool shares;        /* each named schema stands once, under $defs; otherwise only recursive ones do */
    unsigned max_depth; /* if set, deeper values are given by their type alone */
    size_t max_enum_values, max_bytes;
} details[] = {
    {1000, 400, false, 0, SIZE_MAX, OFFER_MAX_BYTES}, {400, 100, false, 0, SIZE_MAX, OFFER_MAX_BYTES},
    {400, 100, true, 0, SIZE_MAX, OFFER_MAX_BYTES},   {200, 0, true, 0, SIZE_MAX, OFFER_MAX_BYTES},
    {200, 0, false, 5, 100, OFFER_MAX_BYTES},         {200, 0, false, 3, 100, OFFER_MAX_BYTES},
    {200, 0, false, 2, 100, OFFER_MAX_BYTES},         {100, 0, false, 1, 100, OFFER_MAX_BYTES},
    {0, 0, false, 1, 20, 4UL * OFFER_MAX_BYTES},
};

static const char file_schema[] =
    "{\"format\":\"binary\",\"anyOf\":[{\"type\":\"string\",\"description\":\"An attached file's id, or the content as "
    "text.\"},"
    "{\"type\":\"object\",\"additionalProperties\":false,\"properties\":{\"text\":{\"type\":\"string\"},"
    "\"base64\":{\"type\":\"string\",\"contentEncoding\":\"base64\",\"description\":\"In place of text.\"},"
    "\"filename\":{\"type\":\"string\"},\"content_type\":{\"type\":\"string\"}}}]}";

struct definition {
    const json *target;
    const char *name;
};

struct converter {
    struct arena *arena;
    struct document *document;
    const struct detail *detail;
    bool takes_files;
    LIST(struct definition) definitions;
    struct map *names;
    size_t bytes, effort_limit;
    bool is_too_large;
    struct error *error;
};

/* depth counts steps into the value; nesting counts branches too. */
struct place {
    const struct place *outer;
    const json *target;
    unsigned depth, nesting;
    bool must_inline, is_property;
};

/* NULL for a property that a request may not have. */
static json *convert(struct converter *converter, const json *source, struct place place, struct merged *merged);

static struct place below(const struct place *place, unsigned steps)
{
    return (struct place){place, NULL, place->depth + steps, place->nesting + 1};
}

static json *convert_member(struct converter *converter, const json *source, const struct place *place)
{
    return convert(converter, source, below(place, 1), &(struct merged){0});
}

static void convert_properties(struct converter *converter, const struct merged *merged, const struct place *place,
                               json *schema)
{
    struct arena *arena = converter->arena;
    json *properties = merged->properties ? json_set_object(arena, schema, "properties") : NULL;
    JSON_EACH (property, merged->properties) {
        struct merged inner = {0};
        struct place inside = below(place, 1);
        inside.is_property = true;
        json *converted = convert(converter, property.value, inside, &inner);
        if (!converted) {
            json_remove(merged->required, property.key);
            continue;
        }
        if (json_is_true(json_get(inner.keywords, "required")))
            json_set_boolean(arena, merged->required, property.key, true);
        json_add(arena, properties, slice_of(property.key), converted);
        converter->bytes += property.key_length + 4;
    }
    json *required = json_count(merged->required) ? json_set_array(arena, schema, "required") : NULL;
    JSON_EACH (name, merged->required) {
        json_push(arena, required, json_new_text(arena, name.key));
        converter->bytes += name.key_length + 3;
    }
    const json *others = json_get(merged->keywords, "additionalProperties");
    /* Patterns are not offered, so the names that they admit must not be refused. */
    if (json_get(merged->keywords, "patternProperties"))
        json_set_boolean(arena, schema, "additionalProperties", true);
    else if (json_is_object(others))
        json_set(arena, schema, "additionalProperties", convert_member(converter, others, place));
    else if (json_is_true(others) || (json_is_false(others) && !merged->choices.count))
        json_set(arena, schema, "additionalProperties", others);
}

static void convert_items(struct converter *converter, const json *keywords, const struct place *place, json *schema)
{
    struct arena *arena = converter->arena;
    const json *items = json_get(keywords, "items");
    const json *tuple = json_is_array(items) ? items : json_get(keywords, "prefixItems");
    json *prefix = json_is_array(tuple) && json_count(tuple) ? json_set_array(arena, schema, "prefixItems") : NULL;
    JSON_EACH (item, prefix ? tuple : NULL)
        json_push(arena, prefix, convert_member(converter, item.value, place));
    if (json_is_object(items) || text_equal(json_get_text(schema, "type"), "array"))
        json_set(arena, schema, "items", convert_member(converter, items, place));
}

static json *null_schema(struct arena *arena)
{
    json *schema = json_new_object(arena);
    json_set_text(arena, schema, "type", "null");
    return schema;
}

/* oneOf becomes anyOf: real documents' branches overlap, and more so once some of their keywords are left out. */
static void convert_choices(struct converter *converter, const struct merged *merged, const struct place *place,
                            json *schema)
{
    struct arena *arena = converter->arena;
    json *parts = merged->choices.count > 1 ? json_set_array(arena, schema, "allOf") : NULL;
    LIST_EACH (choice, merged->choices) {
        json *branches =
            json_set_array(arena, parts ? json_push(arena, parts, json_new_object(arena)) : schema, "anyOf");
        JSON_EACH (branch, *choice)
            json_push(arena, branches, convert(converter, branch.value, below(place, 0), &(struct merged){0}));
        if (merged->is_nullable)
            json_push(arena, branches, null_schema(arena));
    }
}

/* The name under $defs that stands for this schema here, or NULL if it is to be written out. */
static const char *definition_for(struct converter *converter, const struct merged *merged, const struct place *place)
{
    bool has_structure = merged->properties || merged->choices.count || json_get(merged->keywords, "items") ||
                         json_is_object(json_get(merged->keywords, "additionalProperties"));
    if (!merged->target || !has_structure || !place->depth || place->must_inline || converter->detail->max_depth)
        return NULL;
    LIST_EACH (definition, converter->definitions)
        if (definition->target == merged->target)
            return definition->name;
    bool is_wanted = converter->detail->shares;
    for (const struct place *outer = place->outer; outer; outer = outer->outer)
        is_wanted |= outer->target == merged->target;
    if (!is_wanted)
        return NULL;
    const char *last = strrchr(merged->reference, '/');
    const char *name = name_claim(converter->arena, converter->names, last ? last + 1 : "root");
    LIST_PUSH(converter->arena, converter->definitions, (struct definition){merged->target, name});
    return name;
}

static json *refer_to(struct arena *arena, const char *name, bool is_nullable)
{
    json *schema = json_new_object(arena), *reference = schema;
    if (is_nullable) {
        json *branches = json_set_array(arena, schema, "anyOf");
        reference = json_push(arena, branches, json_new_object(arena));
        json_push(arena, branches, null_schema(arena));
    }
    json_set_text(arena, reference, "$ref", text_format(arena, "#/$defs/%s", name));
    return schema;
}

static json *convert(struct converter *converter, const json *source, struct place place, struct merged *merged)
{
    struct arena *arena = converter->arena;
    const struct detail *detail = converter->detail;
    converter->is_too_large |= converter->bytes > detail->max_bytes || place.nesting > MAX_NESTING ||
                               converter->document->effort > converter->effort_limit;
    if (converter->is_too_large || converter->error ||
        (converter->error = schema_merge(arena, converter->document, source, merged)))
        return json_new_object(arena);
    if (place.is_property && (json_is_true(json_get(merged->keywords, "readOnly")) || merged->rejects_all))
        return NULL;
    bool is_file = converter->takes_files && keywords_mean_file(merged->keywords);
    const char *name = is_file ? NULL : definition_for(converter, merged, &place);
    json *schema = is_file ? json_parse_or_null(arena, slice_of(file_schema))
                   : name  ? refer_to(arena, name, merged->is_nullable)
                           : keywords_convert(arena, merged, detail->max_enum_values);
    const json *prose = json_get(merged->keywords, "description");
    /* The title of a constant is its only name; other titles repeat the name of their field. */
    if (!prose && json_get(schema, "const"))
        prose = json_get(merged->keywords, "title");
    size_t prose_bytes = place.depth > FIELD_DEPTH ? detail->nested_prose_bytes : detail->field_prose_bytes;
    json_set_text(arena, schema, "description", document_prose(arena, prose, prose_bytes));
    converter->bytes += json_print(arena, schema).length;
    if (is_file || name || (detail->max_depth && place.depth >= detail->max_depth))
        return schema;

    size_t plain_keywords = json_count(schema);
    place.target = merged->target;
    convert_properties(converter, merged, &place, schema);
    convert_items(converter, merged->keywords, &place, schema);
    convert_choices(converter, merged, &place, schema);
    converter->bytes += (json_count(schema) - plain_keywords) * strlen(",\"properties\":{}");
    return schema;
}

static void convert_all(struct converter *converter, struct offer *offer)
{
    LIST_EACH (entry, offer->schemas) {
        converter->takes_files = entry->takes_files;
        entry->schema = convert(converter, entry->source, (struct place){0}, &(struct merged){0});
    }
    converter->takes_files = false;
    offer->definitions = json_new_object(converter->arena);
    for (size_t i = 0; i < converter->definitions.count; i++) {
        struct definition definition = converter->definitions.items[i];
        struct place place = {.depth = FIELD_DEPTH + 1, .must_inline = true};
        json_add(converter->arena, offer->definitions, slice_of(definition.name),
                 convert(converter, definition.target, place, &(struct merged){0}));
    }
    converter->is_too_large |= converter->bytes > converter->detail->max_bytes;
}

/* How many values it would have with every reference written out. Negative where recursion makes that endless. */
static double expanded_size(struct document *document, const json *value, unsigned depth)
{
    const char *reference = json_get_text(value, "$ref");
    const json *target = document_find(document, reference);
    double *known = map_get(document->expansions, reference);
    if (target && !known) {
        known = ARENA_NEW(document->arena, double);
        *known = -1;
        map_put(document->expansions, text_copy(document->arena, reference), known);
        *known = depth < MAX_REFERENCE_DEPTH ? expanded_size(document, target, depth + 1) : -1;
    }
    double size = known ? *known : 1;
    document->effort++;
    JSON_EACH (member, size < 0 ? NULL : value) {
        double inner = expanded_size(document, member.value, depth + 1);
        if (inner < 0)
            return -1;
        size += inner;
    }
    return size;
}

struct error *offer_make(struct arena *arena, struct document *document, struct offer *offer)
{
    LIST_EACH (entry, offer->schemas)
        if (expanded_size(document, entry->source, 0) > OFFER_MAX_EXPANDED_VALUES)
            return error_new(arena, ERROR_INVALID, "its $ref references expand to over the limit of %d values",
                             OFFER_MAX_EXPANDED_VALUES);
    for (const struct detail *detail = details; detail < details + COUNT_OF(details); detail++) {
        struct converter converter = {arena, document, detail, .names = map_new(arena),
                                      .effort_limit = document->effort + MAX_EFFORT};
        convert_all(&converter, offer);
        if (converter.error)
            return converter.error;
        if (!converter.is_too_large) {
            document->offered_bytes += converter.bytes;
            return NULL;
        }
    }
    return error_new(arena, ERROR_INVALID,
                     "its schemas are over the limit of %zu KiB even at their briefest, or are choices that lead back "
                     "to themselves",
                     details[COUNT_OF(details) - 1].max_bytes / 1024);
}

bool offer_is_file(const json *schema)
{
    if (text_equal(json_get_text(schema, "format"), "binary"))
        return true;
    JSON_EACH (branch, json_get(schema, "anyOf"))
        if (offer_is_file(branch.value))
            return true;
    return json_get(schema, "items") && offer_is_file(json_get(schema, "items"));
}
