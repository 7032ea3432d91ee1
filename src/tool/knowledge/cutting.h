/* Cuts a document into passages that each make sense alone: under their headings, and a table row by row. */
#pragma once
#include "document/document.h"

struct passage {
    const char *text;
    int page;
};

struct passages {
    LIST(struct passage) list;
};

struct passages cut_document(struct arena *arena, const struct document *document);
