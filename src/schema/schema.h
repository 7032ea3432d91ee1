/*
 * JSON Schema 2020-12 and draft 7, compiled once. References resolve inside the schema only: nothing is fetched.
 * A compiled schema is immutable, and safe to use from any thread.
 */
#pragma once
#include "base/json.h"

enum { SCHEMA_MAX_ERRORS = 100 };

struct schema;

struct schema_options {
    bool is_draft_7;       /* for a schema that has no $schema */
    bool ignores_formats;  /* the specification's default; ours is to assert them */
    struct error **advice; /* if set, gets a note for each key that looks like a misspelt keyword */
};

/* Borrows source. options may be NULL. Returns every fault. */
[[nodiscard]] struct error *schema_compile(struct arena *arena, const json *source,
                                           const struct schema_options *options, const struct schema **out);

/* For a schema that is compiled into the program. */
const struct schema *schema_compile_embedded(struct arena *arena, const json *source);

/* Each error points into value. The effort is bounded by the size of value; past the bound it is refused. */
[[nodiscard]] struct error *schema_validate(struct arena *arena, const struct schema *schema, const json *value);

/* One value and the schema that describes it. The visitor may change the value in place. */
struct schema_place {
    const json *schema;
    json *value;
    const char *pointer;
};

/*
 * Visits value and, where visit returns true, its members, by properties, additionalProperties, items and $ref.
 * Members that no schema describes are passed over.
 */
void schema_walk(struct arena *arena, const struct schema *schema, json *value,
                 bool (*visit)(void *user, const struct schema_place *place), void *user);

/* Adds the default of each missing property, at every level. */
void schema_fill_defaults(struct arena *arena, const struct schema *schema, json *value);

/* Whether the source of a schema names that type, alone or in a list. */
bool schema_has_type(const json *source, const char *type);
