/* One level of a document's schema, with its $ref and allOf merged in. What it holds is still as it was written. */
#pragma once
#include "tool/openapi/document.h"

struct merged {
    json *keywords;             /* but for those below */
    json *properties;           /* NULL where none are declared */
    json *required;             /* an object, whose keys are the names */
    LIST(const json *) choices; /* a list of schemas for each oneOf, anyOf and discriminator */
    bool is_nullable, rejects_all;

    /* Set where the schema adds nothing of its own to the structure of the one that it refers to. */
    const char *reference;
    const json *target;
};

[[nodiscard]] struct error *schema_merge(struct arena *arena, struct document *document, const json *schema,
                                         struct merged *out);
