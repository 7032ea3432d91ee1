/* The fields at the top of a body, from its offered schema. Those of a choice among objects are pooled. */
#pragma once
#include "base/json.h"

struct fields {
    json *properties, *required;
    json *branches;     /* what each choice adds, as {required, properties}; empty where that tells nothing */
    const json *others; /* the schema of fields that are not declared; NULL where there may be none */
};

/* False unless the body is always an object. */
bool fields_find(struct arena *arena, const json *schema, struct fields *out);

/* Adds them to an object's schema. names maps each field to its name there; one that it lacks is left out. */
void fields_add_to(struct arena *arena, const struct fields *fields, const json *names, json *schema);
