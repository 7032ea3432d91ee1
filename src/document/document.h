/* The text of a PDF, DOCX, XLSX, XLS, ODS, HTML, Markdown, CSV or text file, read in a sealed process. */
#pragma once
#include "document/source.h"

enum block_kind {
    BLOCK_PARAGRAPH,
    BLOCK_HEADING,
    BLOCK_ROW, /* of a table, with the names of its columns: "Service: X-ray; Price: 40" */
};

enum { BLOCK_LEVELS = 8 };

struct document_block {
    enum block_kind kind;
    int level; /* of a heading: below BLOCK_LEVELS, and the highest is 0 */
    int page;  /* from 1; 0 where the format has none */
    const char *text;
};

struct document {
    LIST(struct document_block) blocks;
    json *links; /* of a web page, as they are written; or the addresses in a sitemap */
    bool is_sitemap;
    json *notes; /* sentences about what was left out, such as scanned pages */
};

/*
 * Blocks, so a running server calls it on a worker. A fault of the file is ERROR_INVALID, in words that follow its
 * name. Only a web page or a sitemap can be read and have no blocks.
 */
[[nodiscard]] struct error *document_read(struct arena *arena, const struct document_source *source,
                                          struct document *out);

/* All of it for a model to read, with headings marked as in Markdown. */
struct slice document_text(struct arena *arena, const struct document *document);
