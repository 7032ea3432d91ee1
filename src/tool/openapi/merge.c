#include "tool/openapi/merge.h"

#include <string.h>

enum { MAX_DEPTH = 64, MAX_PROPERTIES = 2000, MAX_PARTS = 1000, MAX_TAG_PAIRS = 10000 };

struct merger {
    struct arena *arena;
    struct document *document;
    struct merged *merged;
    LIST(const json *) visited;
    bool is_inside_target, is_extended;
    struct error *error;
};

static void gather(struct merger *merger, const json *schema, unsigned depth);

static bool was_visited(const struct merger *merger, const json *target)
{
    merger->document->effort += merger->visited.count / 16;
    LIST_EACH (visited, merger->visited)
        if (*visited == target)
            return true;
    return false;
}

static void gather_reference(struct merger *merger, const char *reference, unsigned depth)
{
    const json *target;
    if ((merger->error = document_target(merger->document, reference, &target)) || was_visited(merger, target) ||
        (merger->error = document_resolve(merger->document, &(const json *){target})))
        return;
    bool is_first = !merger->visited.count;
    LIST_PUSH(merger->arena, merger->visited, target);
    if (is_first) {
        merger->merged->reference = reference;
        merger->merged->target = target;
        merger->is_inside_target = true;
    }
    gather(merger, target, depth + 1);
    merger->is_inside_target &= !is_first;
}

/* The later one goes first, so that a child's description wins over its parent's. */
static void set_both(struct arena *arena, json *object, const char *key, const json *schema)
{
    const json *earlier = json_get(object, key);
    json *both = json_new_object(arena), *parts = json_set_array(arena, both, "allOf");
    json_push(arena, parts, schema);
    json_push(arena, parts, earlier);
    json_set(arena, object, key, earlier ? both : schema);
}

static void gather_properties(struct merger *merger, const json *properties)
{
    struct merged *merged = merger->merged;
    merger->document->effort += json_count(properties) * (1 + json_count(merged->properties) / 16);
    if (json_count(properties) + json_count(merged->properties) > MAX_PROPERTIES)
        merger->error =
            error_new(merger->document->arena, ERROR_INVALID, "a schema has over %d properties", MAX_PROPERTIES);
    else if (!merged->properties)
        merged->properties = json_copy(merger->arena, properties);
    else
        JSON_EACH (property, properties)
            set_both(merger->arena, merged->properties, property.key, property.value);
}

static bool is_null_schema(const json *schema)
{
    const json *type = json_get(schema, "type");
    return type && (json_is_nothing(type) || text_equal(json_text(type), "null"));
}

/* Pet lists Cat, and Cat is allOf Pet. Where Cat is being merged, the choice has been made. */
static bool is_already_chosen(const struct merger *merger, const char *reference)
{
    const json *target = document_find(merger->document, reference);
    return target && was_visited(merger, target);
}

static void gather_choice(struct merger *merger, const json *branches, unsigned depth)
{
    const json *last = NULL;
    size_t count = 0;
    merger->document->effort += json_count(branches);
    JSON_EACH (branch, branches) {
        if (is_already_chosen(merger, json_get_text(branch.value, "$ref")))
            return;
        if (!is_null_schema(branch.value)) {
            last = branch.value;
            count++;
        }
    }
    if (count == 1) {
        merger->merged->is_nullable |= json_count(branches) > 1;
        gather(merger, last, depth + 1);
    } else if (json_count(branches)) {
        LIST_PUSH(merger->arena, merger->merged->choices, branches);
        merger->is_extended |= !merger->is_inside_target;
    }
}

/* The schema that an entry of a discriminator's mapping names, as a reference; NULL if there is none. */
static const char *mapped_reference(struct merger *merger, const json *entry, const json **target)
{
    const char *reference = json_text(entry);
    merger->document->effort += 4;
    if (reference && !strchr(reference, '#'))
        reference = text_format(merger->arena, "#/components/schemas/%s", reference);
    *target = document_find(merger->document, reference);
    return *target ? reference : NULL;
}

static json *tagged(struct arena *arena, const char *property, const json *tags)
{
    json *schema = json_new_object(arena);
    json_set(arena, json_set_object(arena, json_set_object(arena, schema, "properties"), property), "enum", tags);
    json_push(arena, json_set_array(arena, schema, "required"), json_new_text(arena, property));
    return schema;
}

/* The values of the discriminator that mean this schema. */
static json *tags_of(struct merger *merger, const json *discriminator, const json *schema)
{
    json *tags = json_new_array(merger->arena);
    const json *target;
    JSON_EACH (entry, json_get_text(discriminator, "propertyName") ? json_get(discriminator, "mapping") : NULL)
        if (entry.key && mapped_reference(merger, entry.value, &target) && target == schema)
            json_push(merger->arena, tags, json_new_text(merger->arena, entry.key));
    return tags;
}

/* Often the mapping alone tells which value each branch needs. One that says so itself stays as it is. */
static const json *tag_branches(struct merger *merger, const json *branches, const json *discriminator)
{
    const char *property = json_get_text(discriminator, "propertyName");
    if (!property || json_count(branches) * json_count(json_get(discriminator, "mapping")) > MAX_TAG_PAIRS)
        return branches;
    json *all = json_new_array(merger->arena);
    JSON_EACH (branch, branches) {
        const char *reference = json_get_text(branch.value, "$ref");
        const json *target = document_find(merger->document, reference);
        const json *own = json_get(json_get(target, "properties"), property);
        bool needs_tag = target && !json_get(own, "const") && !json_get(own, "enum");
        const json *tags = needs_tag ? tags_of(merger, discriminator, target) : NULL;
        json *both = json_count(tags) ? tagged(merger->arena, property, tags) : NULL;
        if (both)
            json_set_text(merger->arena, both, "$ref", reference);
        json_push(merger->arena, all, both ? both : branch.value);
    }
    return all;
}

/* Where a child is being merged with its parent, the parent's mapping gives the child's value. */
static bool gather_own_tag(struct merger *merger, const json *parent, unsigned depth)
{
    const json *discriminator = json_get(parent, "discriminator");
    for (size_t i = 0; i < merger->visited.count && i < MAX_DEPTH && merger->visited.items[i] != parent; i++) {
        const json *tags = tags_of(merger, discriminator, merger->visited.items[i]);
        if (json_count(tags)) {
            gather(merger, tagged(merger->arena, json_get_text(discriminator, "propertyName"), tags), depth + 1);
            return true;
        }
    }
    return false;
}

/* A parent that lists its children only in its discriminator is a choice among them. */
static void gather_mapping(struct merger *merger, const json *discriminator, unsigned depth)
{
    struct arena *arena = merger->arena;
    const char *property = json_get_text(discriminator, "propertyName");
    json *branches = json_new_array(arena);
    JSON_EACH (entry, property ? json_get(discriminator, "mapping") : NULL) {
        const char *reference = mapped_reference(merger, entry.value, &(const json *){0});
        if (!entry.key || !reference)
            continue;
        json *tags = json_new_array(arena);
        json_push(arena, tags, json_new_text(arena, entry.key));
        json_set_text(arena, json_push(arena, branches, tagged(arena, property, tags)), "$ref", reference);
    }
    gather_choice(merger, branches, depth);
}

static bool holds(const json *values, const json *value)
{
    JSON_EACH (item, values)
        if (json_equal(item.value, value))
            return true;
    return false;
}

/* Where two parts give one keyword, the stricter stands; failing that, the first. */
static void gather_keyword(struct merger *merger, const char *key, const json *value)
{
    json *keywords = merger->merged->keywords, *earlier = json_get(keywords, key);
    merger->document->effort += json_count(keywords) / 16;
    if (!earlier) {
        json_add(merger->arena, keywords, slice_of(key), value);
    } else if (json_is_number(earlier) && json_is_number(value)) {
        int order = json_compare_numbers(value, earlier);
        if (text_starts_with(key, "min") ? order > 0 : text_starts_with(key, "max") && order < 0)
            json_replace(earlier, value);
    } else if (text_equal(key, "items")) {
        set_both(merger->arena, keywords, key, value);
    } else if (text_equal(key, "enum") && json_count(earlier) * json_count(value) < 100000) {
        json *common = json_new_array(merger->arena);
        merger->document->effort += json_count(earlier) * json_count(value) / 16;
        JSON_EACH (item, earlier)
            if (holds(value, item.value))
                json_push(merger->arena, common, item.value);
        json_replace(earlier, json_count(common) ? common : earlier);
    }
}

static void gather_member(struct merger *merger, const char *key, const json *value)
{
    struct merged *merged = merger->merged;
    bool is_properties = text_equal(key, "properties");
    if (is_properties || text_equal(key, "required") || text_equal(key, "items") ||
        text_equal(key, "additionalProperties"))
        merger->is_extended |= !merger->is_inside_target;
    if (is_properties && json_is_object(value)) {
        gather_properties(merger, value);
    } else if (text_equal(key, "required") && json_is_array(value)) {
        merger->document->effort += json_count(value);
        JSON_EACH (name, value)
            if (json_is_string(name.value) && json_count(merged->required) < MAX_PROPERTIES)
                json_set_boolean(merger->arena, merged->required, json_text(name.value), true);
    } else if (text_equal(key, "nullable") || text_equal(key, "x-nullable")) {
        merged->is_nullable |= json_is_true(value);
    } else if (!text_starts_with(key, "x-")) {
        gather_keyword(merger, key, value);
    }
}

static void gather(struct merger *merger, const json *schema, unsigned depth)
{
    merger->document->effort += 1 + json_count(schema);
    merger->merged->rejects_all |= json_is_false(schema);
    if (!merger->error && (depth > MAX_DEPTH || merger->visited.count > MAX_PARTS))
        merger->error =
            error_new(merger->document->arena, ERROR_INVALID,
                      "$ref and allOf are nested over %d deep, or join over %d schemas", MAX_DEPTH, MAX_PARTS);
    else if (!merger->error && json_is_object(schema) && json_count(schema) > MAX_PARTS)
        merger->error = error_new(merger->document->arena, ERROR_INVALID, "a schema has over %d keywords", MAX_PARTS);
    if (merger->error || !json_is_object(schema))
        return;
    JSON_EACH (member, schema)
        gather_member(merger, member.key, member.value);
    if (!merger->error && json_get_text(schema, "$ref"))
        gather_reference(merger, json_get_text(schema, "$ref"), depth);
    JSON_EACH (part, json_get(schema, "allOf"))
        gather(merger, part.value, depth + 1);
    const json *one_of = json_get(schema, "oneOf"), *any_of = json_get(schema, "anyOf");
    const json *discriminator = json_get(schema, "discriminator");
    if (!merger->error && json_count(json_get(discriminator, "mapping")) > MAX_PARTS)
        merger->error =
            error_new(merger->document->arena, ERROR_INVALID, "a discriminator maps over %d values", MAX_PARTS);
    if (merger->error || (discriminator && gather_own_tag(merger, schema, depth)))
        return;
    if (json_is_array(one_of))
        gather_choice(merger, tag_branches(merger, one_of, discriminator), depth);
    if (json_is_array(any_of))
        gather_choice(merger, tag_branches(merger, any_of, discriminator), depth);
    if (!one_of && !any_of && discriminator)
        gather_mapping(merger, discriminator, depth);
}

struct error *schema_merge(struct arena *arena, struct document *document, const json *schema, struct merged *out)
{
    *out = (struct merged){.keywords = json_new_object(arena), .required = json_new_object(arena)};
    struct merger merger = {arena, document, out};
    gather(&merger, schema, 0);
    if (merger.is_extended)
        out->target = NULL;
    return merger.error;
}
