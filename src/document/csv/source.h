/* A CSV file's bytes as UTF-8 text, mapped and not copied, so that its size costs no memory. */
#pragma once
#include "base/error.h"

#include <iconv.h>

struct csv_source {
    int file, decoded;
    const char *encoding;
    iconv_t converter;
};

/* Opens all that reading will need, before the sandbox closes. encoding may be NULL. */
[[nodiscard]] struct error *csv_source_open(struct arena *arena, int file, const char *encoding,
                                            const char *scratch_path, struct csv_source *out);

/* Without a byte order mark. Valid UTF-8 is never decoded again, so a file may be replaced by one in UTF-8. */
[[nodiscard]] struct error *csv_source_text(struct arena *arena, const struct csv_source *source, struct slice *out);
