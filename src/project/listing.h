/* The files of a folder that a resource names with "format: folder". Blocks. */
#pragma once
#include "base/error.h"

enum { LISTING_MAX_FILES = 5000 };

struct listing {
    LIST(const char *) names; /* relative to the folder */
};

/* Takes sources and data by their extensions. Hidden files, node_modules and beseda.yaml stay behind. */
[[nodiscard]] struct error *listing_read(struct arena *arena, const char *path, struct listing *out);
