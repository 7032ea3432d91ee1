/* The operations that a document has, each with the name of its function. */
#pragma once
#include "tool/openapi/document.h"

struct listed_operation {
    const char *name; /* without the tool's prefix */
    const char *method, *path, *pointer;
    const json *source, *path_item;
    const char *fault; /* set where the path's item cannot be read; then there is only path and pointer */
};

struct listing {
    LIST(struct listed_operation) list;
};

struct listing listing_make(struct document *document, size_t max_name_bytes);
