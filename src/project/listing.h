/* The files of a folder that a resource names with "format: folder". Blocks. */
#pragma once
#include "base/error.h"

enum { LISTING_MAX_FILES = 5000 };

struct listing {
    LIST(const char *) names; /* relative to the folder */
};

#define LISTING_SOURCES ".sc .js .mjs .csv .yaml .yml .json .xml "
/* With some that are not read, so that their owner is told. */
#define LISTING_DOCUMENTS \
    ".pdf .docx .xlsx .xlsm .xls .ods .html .htm .md .markdown .mdx .txt .csv .tsv .doc .odt .rtf .ppt .pptx "

/* Takes the files that have one of the extensions, and with a scenario's sources all that is in its attachments/.
 * Hidden files, node_modules and beseda.yaml stay behind. */
[[nodiscard]] struct error *listing_read(struct arena *arena, const char *path, const char *extensions,
                                         struct listing *out);
