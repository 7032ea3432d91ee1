/* The string formats that are asserted. Any other format is only an annotation. */
#pragma once
#include "base/text.h"

struct format {
    const char *name;
    const char *phrase; /* completes "must be …" */
    bool (*accepts)(const char *text);
};

/* NULL for a format that is not asserted. */
const struct format *format_find(const char *name);
