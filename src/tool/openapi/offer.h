/* The schemas of one operation as a model is offered them: self-contained, and small however large the document. */
#pragma once
#include "tool/openapi/document.h"

enum { OFFER_MAX_BYTES = 24 * 1024, OFFER_MAX_EXPANDED_VALUES = 1000000 };

struct offered_schema {
    const json *source;
    bool takes_files; /* as a multipart or binary body does */
    json *schema;     /* the result; never a reference */
};

struct offer {
    LIST(struct offered_schema) schemas;
    json *definitions; /* what their references to #/$defs/ point at; may be empty */
};

/* The results live in arena, and share text with the document. */
[[nodiscard]] struct error *offer_make(struct arena *arena, struct document *document, struct offer *offer);

/* Whether an offered schema is that of a file, or of a list of them. */
bool offer_is_file(const json *schema);
