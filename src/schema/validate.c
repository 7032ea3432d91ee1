#include "schema/node.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

/* Branches can multiply the work on one value without end, so the work is counted. */
enum { BASE_STEPS = 200000, STEPS_PER_VALUE = 200, MAX_NESTED_SCHEMAS = 1000, MAX_LISTED_VALUES = 30 };

struct location {
    const struct location *parent;
    const char *key; /* NULL for an item */
    size_t index;
};

struct validation {
    struct arena *arena;
    int64_t steps_left;
    unsigned depth;
    bool gave_up;
};

/* One schema meeting one value. */
struct check {
    struct validation *run;
    const struct schema *schema;
    const json *value;
    const struct location *location;
    struct error **errors; /* NULL when only the verdict matters */
    bool *evaluated;       /* by member index; NULL when no unevaluated* keyword asks */
    bool failed;
};

static bool validate(struct check check);

static const char *pointer_to(struct arena *arena, const struct location *location)
{
    if (!location)
        return "";
    const char *parent = pointer_to(arena, location->parent);
    return location->key ? pointer_join(arena, parent, location->key)
                         : text_format(arena, "%s/%zu", parent, location->index);
}

static bool wants_message(const struct check *check)
{
    size_t count = 0;
    for (const struct error *error = check->errors ? *check->errors : NULL; error; error = error->next)
        count++;
    return check->errors && count < SCHEMA_MAX_ERRORS;
}

static void add_error(struct check *check, const struct location *location, struct error *error)
{
    error->pointer = pointer_to(check->run->arena, location);
    error_append(check->errors, error);
}

/* A macro, so that no message is built for a branch that is only being tried. */
#define FAIL_AT(check, location, ...) \
    do { \
        (check)->failed = true; \
        if (wants_message(check)) \
            add_error((check), (location), error_new((check)->run->arena, ERROR_INVALID, __VA_ARGS__)); \
    } while (0)
#define FAIL(check, ...) FAIL_AT((check), (check)->location, __VA_ARGS__)

static bool is_settled(const struct check *check)
{
    return (check->failed && !check->errors) || check->run->gave_up;
}

static const char *shown(const struct check *check, const json *value)
{
    return text_excerpt(check->run->arena, json_print(check->run->arena, value), 80);
}

static bool has_type(const struct schema *schema, const json *value)
{
    return !schema->types || schema->types & 1U << json_type(value) ||
           (schema->types & 1U << TYPE_INTEGER && json_is_integer(value));
}

static const char *describe_types(const struct check *check)
{
    if (check->schema->format && check->schema->types == 1U << JSON_STRING)
        return check->schema->format->phrase;
    struct buffer text = {.arena = check->run->arena};
    for (unsigned type = JSON_NULL; type <= TYPE_INTEGER; type++) {
        if (!(check->schema->types & 1U << type))
            continue;
        const char *name = schema_type_names[type];
        buffer_join(&text, " or ", type == JSON_NULL ? "" : strchr("aio", *name) ? "an " : "a ");
        buffer_add_text(&text, name);
    }
    bool needs_quotes = check->schema->types & 1U << JSON_STRING &&
                        (json_is_number(check->value) || json_type(check->value) == JSON_BOOLEAN);
    buffer_format(&text, ", not %s%s", json_type_phrase(check->value), needs_quotes ? "; put it in quotes" : "");
    return buffer_text(&text);
}

static const char *describe_values(const struct check *check, const json *values)
{
    struct buffer text = {.arena = check->run->arena};
    JSON_EACH (item, values)
        if (item.index <= MAX_LISTED_VALUES)
            buffer_join(&text, ", ", item.index < MAX_LISTED_VALUES ? shown(check, item.value) : "…");
    return buffer_text(&text);
}

static void check_values(struct check *check)
{
    const struct schema *schema = check->schema;
    if (schema->constant && !json_equal(schema->constant, check->value))
        FAIL(check, "must be %s", shown(check, schema->constant));
    if (!schema->allowed_values)
        return;
    JSON_EACH (item, schema->allowed_values)
        if (json_equal(item.value, check->value))
            return;
    FAIL(check, "must be one of %s", describe_values(check, schema->allowed_values));
}

static bool is_multiple(const json *value, const json *divisor)
{
    if (json_is_integer(value) && json_is_integer(divisor) && fabs(json_number(value)) < 0x1p62 &&
        json_number(divisor) < 0x1p62)
        return json_integer(value) % json_integer(divisor) == 0;
    /* Decimal fractions are inexact in binary: 19.99 / 0.01 is 1998.9999999999998. */
    double quotient = json_number(value) / json_number(divisor);
    return isfinite(quotient) && fabs(quotient - round(quotient)) <= fabs(quotient) * 1e-15;
}

static void check_number(struct check *check)
{
    const struct schema *schema = check->schema;
    const json *value = check->value;
    if (schema->minimum && json_compare_numbers(value, schema->minimum) < 0)
        FAIL(check, "must be at least %s", shown(check, schema->minimum));
    if (schema->maximum && json_compare_numbers(value, schema->maximum) > 0)
        FAIL(check, "must be at most %s", shown(check, schema->maximum));
    if (schema->exclusive_minimum && json_compare_numbers(value, schema->exclusive_minimum) <= 0)
        FAIL(check, "must be greater than %s", shown(check, schema->exclusive_minimum));
    if (schema->exclusive_maximum && json_compare_numbers(value, schema->exclusive_maximum) >= 0)
        FAIL(check, "must be less than %s", shown(check, schema->exclusive_maximum));
    if (schema->multiple_of && !is_multiple(value, schema->multiple_of))
        FAIL(check, "must be a multiple of %s", shown(check, schema->multiple_of));
}

static void check_size(struct check *check, size_t size, const json *least, const json *most, const char *things)
{
    if (least && (int64_t)size < json_integer(least)) {
        if (json_integer(least) == 1)
            FAIL(check, "must not be empty");
        else
            FAIL(check, "must have at least %s %s, and has %zu", shown(check, least), things, size);
    }
    if (most && (int64_t)size > json_integer(most))
        FAIL(check, "must have at most %s %s, and has %zu", shown(check, most), things, size);
}

static bool matches(struct check *check, const struct regex *pattern, struct slice text)
{
    enum regex_result result = regex_search(pattern, text);
    if (result == REGEX_TOO_HARD)
        check->run->gave_up = true;
    return result == REGEX_MATCH;
}

static void check_string(struct check *check)
{
    const struct schema *schema = check->schema;
    struct slice text = json_slice(check->value);
    if (schema->min_length || schema->max_length)
        check_size(check, text_count_characters(text), schema->min_length, schema->max_length, "characters");
    if (schema->pattern && !matches(check, schema->pattern, text))
        FAIL(check, "must match the pattern %s", json_get_text(schema->source, "pattern"));
    if (schema->format && (strlen(text.data) != text.length || !schema->format->accepts(text.data)))
        FAIL(check, "must be %s", schema->format->phrase);
}

static bool member_passes(const struct check *check, const struct schema *schema, const struct json_cursor *member,
                          struct error **errors)
{
    struct location location = {check->location, member->key, member->index};
    return validate((struct check){check->run, schema, member->value, &location, errors});
}

static void check_member(struct check *check, const struct schema *schema, const struct json_cursor *member)
{
    if (!member_passes(check, schema, member, check->errors))
        check->failed = true;
    if (check->evaluated)
        check->evaluated[member->index] = true;
}

static uint64_t hash_bytes(const void *bytes, size_t length)
{
    static const unsigned char key[crypto_shorthash_KEYBYTES];
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, bytes, length, key);
    return hash;
}

/* Equal values hash alike, whatever the order of their keys or the spelling of their numbers. */
static uint64_t hash_value(const json *value)
{
    double number = json_number(value) + 0.0;
    uint64_t hash = json_is_string(value) ? hash_bytes(json_text(value), json_slice(value).length)
                                          : hash_bytes(&number, sizeof number) + json_is_true(value);
    JSON_EACH (member, value) {
        uint64_t pair[] = {member.key ? hash_bytes(member.key, member.key_length) : member.index,
                           hash_value(member.value)};
        hash += hash_bytes(pair, sizeof pair);
    }
    return hash;
}

struct hashed_item {
    uint64_t hash;
    const json *value;
};

static int compare_hashes(const void *left, const void *right)
{
    uint64_t a = ((const struct hashed_item *)left)->hash, b = ((const struct hashed_item *)right)->hash;
    return (a > b) - (a < b);
}

static void check_unique(struct check *check)
{
    size_t count = json_count(check->value);
    struct hashed_item *items = memory_zeroed(count * sizeof *items);
    JSON_EACH (item, check->value)
        items[item.index] = (struct hashed_item){hash_value(item.value), item.value};
    qsort(items, count, sizeof *items, compare_hashes);
    const json *repeated = NULL;
    for (size_t i = 0; i < count && !repeated && check->run->steps_left > 0; i++)
        for (size_t j = i + 1; j < count && items[j].hash == items[i].hash; j++, check->run->steps_left--)
            repeated = json_equal(items[i].value, items[j].value) ? items[i].value : repeated;
    free(items);
    if (repeated)
        FAIL(check, "must not hold %s twice", shown(check, repeated));
}

static void check_contains(struct check *check)
{
    const struct schema *schema = check->schema;
    int64_t found = 0, least = schema->min_contains ? json_integer(schema->min_contains) : 1;
    JSON_EACH (item, check->value) {
        bool passes = member_passes(check, schema->contains, &item, NULL);
        found += passes;
        if (passes && check->evaluated)
            check->evaluated[item.index] = true;
    }
    if (found < least)
        FAIL(check, "at least %lld of its items must match %s", (long long)least,
             shown(check, schema->contains->source));
    if (schema->max_contains && found > json_integer(schema->max_contains))
        FAIL(check, "at most %s of its items may match %s", shown(check, schema->max_contains),
             shown(check, schema->contains->source));
}

static void check_array(struct check *check)
{
    const struct schema *schema = check->schema;
    check_size(check, json_count(check->value), schema->min_items, schema->max_items, "items");
    JSON_EACH (item, check->value) {
        const struct schema *item_schema =
            item.index < schema->prefix_items.count ? schema->prefix_items.items[item.index] : schema->items;
        if (!item_schema || is_settled(check))
            break;
        check_member(check, item_schema, &item);
    }
    if (schema->contains)
        check_contains(check);
    if (schema->unique_items)
        check_unique(check);
}

static const char *advise_on_key(const struct check *check, const char *key)
{
    struct suggestion suggestion = {.typed = key};
    struct buffer known = {.arena = check->run->arena};
    JSON_EACH (property, json_get(check->schema->source, "properties")) {
        suggestion_offer(&suggestion, property.key);
        if (property.index < MAX_LISTED_VALUES)
            buffer_join(&known, ", ", property.key);
    }
    if (suggestion.best)
        return text_format(check->run->arena, "did you mean \"%s\"?", suggestion.best);
    return known.length ? text_format(check->run->arena, "the keys here are: %s", buffer_text(&known)) : "remove it";
}

static void check_property(struct check *check, const struct json_cursor *member)
{
    const struct schema *schema = check->schema;
    struct arena *arena = check->run->arena;
    struct slice name = {member->key, member->key_length};
    struct location location = {check->location, member->key};
    if (schema->property_names) {
        struct error *errors = NULL;
        if (!validate((struct check){check->run, schema->property_names, json_new_slice(arena, name), NULL, &errors}))
            FAIL_AT(check, &location, "this name %s", errors ? errors->message : "is not allowed");
    }
    const struct schema *declared = schema_property(schema, name);
    bool described = declared != NULL;
    if (declared)
        check_member(check, declared, member);
    LIST_EACH (pattern, schema->pattern_properties) {
        if (matches(check, pattern->pattern, name)) {
            described = true;
            check_member(check, pattern->schema, member);
        }
    }
    if (described || !schema->additional_properties)
        return;
    if (schema->additional_properties->rejects_all)
        FAIL_AT(check, &location, "unknown key \"%s\"; %s", text_excerpt(arena, name, 80),
                advise_on_key(check, member->key));
    else
        check_member(check, schema->additional_properties, member);
}

static void check_required(struct check *check, const json *names, const char *because_of)
{
    JSON_EACH (name, json_is_array(names) ? names : NULL) {
        struct location location = {check->location, json_slice(name.value).data};
        if (json_get_slice(check->value, json_slice(name.value)))
            continue;
        if (because_of)
            FAIL_AT(check, &location, "\"%s\" is required along with \"%s\"", location.key, because_of);
        else
            FAIL_AT(check, &location, "\"%s\" is required", location.key);
    }
}

/* Applies another schema to the same value. What it evaluated counts only if it passes. */
static bool also_passes(struct check *check, const struct schema *schema, struct error **errors)
{
    size_t count = json_count(check->value);
    bool *evaluated = check->evaluated ? memory_zeroed(count) : NULL;
    bool passed = validate((struct check){check->run, schema, check->value, check->location, errors, evaluated});
    for (size_t i = 0; evaluated && passed && i < count; i++)
        check->evaluated[i] |= evaluated[i];
    free(evaluated);
    return passed;
}

static void check_also(struct check *check, const struct schema *schema)
{
    if (schema && !is_settled(check) && !also_passes(check, schema, check->errors))
        check->failed = true;
}

static void check_object(struct check *check)
{
    const struct schema *schema = check->schema;
    check_size(check, json_count(check->value), schema->min_properties, schema->max_properties, "keys");
    JSON_EACH (member, check->value)
        if (!is_settled(check))
            check_property(check, &member);
    check_required(check, schema->required, NULL);
    JSON_EACH (dependency, schema->dependent_required)
        if (json_get_slice(check->value, (struct slice){dependency.key, dependency.key_length}))
            check_required(check, dependency.value, dependency.key);
    LIST_EACH (dependency, schema->dependent_schemas)
        if (json_get_slice(check->value, dependency->name))
            check_also(check, dependency->schema);
}

static bool could_be_meant(const struct schema *branch, const json *value)
{
    return has_type(branch, value) && (!branch->reference || could_be_meant(branch->reference, value));
}

/* Where only one branch has the value's type, its own errors say the most. */
static void explain_branches(struct check *check, const struct schema_list *branches)
{
    enum { MAX_EXPLAINED = 5 };
    check->failed = true;
    if (!wants_message(check))
        return;
    const struct schema *meant = NULL;
    size_t meant_count = 0;
    LIST_EACH (branch, *branches) {
        if (could_be_meant(*branch, check->value)) {
            meant = *branch;
            meant_count++;
        }
    }
    if (meant_count == 1) {
        check_also(check, meant);
        return;
    }
    struct arena *arena = check->run->arena;
    struct buffer reasons = {.arena = arena};
    for (size_t i = 0; i < branches->count && i < MAX_EXPLAINED; i++) {
        struct error *errors = NULL;
        if (!validate((struct check){check->run, branches->items[i], check->value, NULL, &errors}) && errors) {
            errors->next = NULL;
            buffer_join(&reasons, "; or ", text_excerpt(arena, slice_of(error_describe(arena, errors)), 200));
        }
    }
    FAIL(check, "fits none of the allowed forms: %s", buffer_text(&reasons));
}

static void check_branches(struct check *check, const struct schema_list *branches, bool exactly_one)
{
    if (!branches->count || is_settled(check))
        return;
    size_t passed = 0;
    LIST_EACH (branch, *branches)
        if (!passed || exactly_one || check->evaluated)
            passed += also_passes(check, *branch, NULL);
    if (!passed)
        explain_branches(check, branches);
    else if (exactly_one && passed > 1)
        FAIL(check, "must fit exactly one of the allowed forms, and fits %zu", passed);
}

static void check_combinations(struct check *check)
{
    const struct schema *schema = check->schema;
    check_also(check, schema->reference);
    LIST_EACH (part, schema->all_of)
        check_also(check, *part);
    check_branches(check, &schema->any_of, false);
    check_branches(check, &schema->one_of, true);
    if (schema->negated && validate((struct check){check->run, schema->negated, check->value}))
        FAIL(check, "must not match %s", shown(check, schema->negated->source));
    if (schema->condition)
        check_also(check, also_passes(check, schema->condition, NULL) ? schema->if_true : schema->if_false);
}

static void check_keywords(struct check *check)
{
    enum json_type type = json_type(check->value);
    const struct schema *for_the_rest = type == JSON_OBJECT  ? check->schema->unevaluated_properties
                                        : type == JSON_ARRAY ? check->schema->unevaluated_items
                                                             : NULL;
    bool *own_evaluated = for_the_rest && !check->evaluated ? memory_zeroed(json_count(check->value)) : NULL;
    if (own_evaluated)
        check->evaluated = own_evaluated;

    check_values(check);
    if (type == JSON_NUMBER)
        check_number(check);
    else if (type == JSON_STRING)
        check_string(check);
    else if (type == JSON_ARRAY)
        check_array(check);
    else if (type == JSON_OBJECT)
        check_object(check);
    check_combinations(check);

    if (for_the_rest && !check->failed)
        JSON_EACH (member, check->value)
            if (!check->evaluated[member.index])
                check_member(check, for_the_rest, &member);
    if (own_evaluated)
        check->evaluated = NULL;
    free(own_evaluated);
}

static bool validate(struct check check)
{
    struct validation *run = check.run;
    if (--run->steps_left < 0 || run->depth >= MAX_NESTED_SCHEMAS)
        run->gave_up = true;
    if (run->gave_up)
        return false;
    run->depth++;
    if (check.schema->rejects_all)
        FAIL(&check, "is not allowed");
    else if (!has_type(check.schema, check.value))
        FAIL(&check, "must be %s", describe_types(&check));
    else
        check_keywords(&check);
    run->depth--;
    return !check.failed;
}

static int64_t count_values(const json *value)
{
    int64_t count = 1;
    JSON_EACH (member, value)
        count += count_values(member.value);
    return count;
}

struct error *schema_validate(struct arena *arena, const struct schema *schema, const json *value)
{
    struct validation run = {.arena = arena, .steps_left = BASE_STEPS + STEPS_PER_VALUE * count_values(value)};
    struct error *errors = NULL;
    validate((struct check){&run, schema, value, NULL, &errors});
    if (run.gave_up || run.steps_left <= 0)
        return error_new(arena, ERROR_INVALID, "checking this value against its schema takes too much work");
    return errors;
}
