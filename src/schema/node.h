/* The compiled form of a schema, private to this folder. */
#pragma once
#include "base/regex.h"
#include "schema/format.h"
#include "schema/schema.h"

enum { TYPE_INTEGER = JSON_OBJECT + 1 };

struct schema_list {
    const struct schema **items;
    size_t count;
};

struct named_schema {
    struct slice name;
    const struct regex *pattern; /* in patternProperties */
    const struct schema *schema;
};

struct named_schemas {
    struct named_schema *items;
    size_t count;
};

/* An absent keyword is NULL or empty. Bounds stay JSON, which keeps their digits. */
struct schema {
    const json *source;
    bool rejects_all, unique_items;
    unsigned types; /* a bit for each json_type and for TYPE_INTEGER; 0 allows all */

    const json *constant, *allowed_values;
    const json *minimum, *maximum, *exclusive_minimum, *exclusive_maximum, *multiple_of;

    const json *min_length, *max_length;
    const struct regex *pattern;
    const struct format *format;

    const json *min_items, *max_items, *min_contains, *max_contains;
    struct schema_list prefix_items;
    const struct schema *items, *additional_items, *contains, *unevaluated_items;

    const json *min_properties, *max_properties, *required, *dependent_required;
    struct named_schemas properties; /* sorted by name */
    struct named_schemas pattern_properties, dependent_schemas;
    const struct schema *additional_properties, *property_names, *unevaluated_properties;

    const struct schema *reference, *negated, *condition, *if_true, *if_false;
    struct schema_list all_of, any_of, one_of;

    /* Used while compiling. */
    const char *base_uri, *pointer;
    enum { UNVISITED, VISITING, VISITED } loop_search;
};

const struct schema *schema_property(const struct schema *schema, struct slice name);

/* The names of the types, indexed by their bits. */
extern const char *const schema_type_names[TYPE_INTEGER + 1];
