/* What the kernel lets a worker do. Each step holds for all its threads, and cannot be undone. */
#pragma once
#include "base/error.h"

/* Caps its memory, at twice what DuckDB is told and some more, and the size of the files that it writes. */
[[nodiscard]] struct error *sandbox_limit(struct arena *arena, int64_t memory_mb, int64_t max_file_bytes);

/* Either way: no sockets, no programs, no signals to others, and no file made, removed or opened for writing. */
enum sandbox_stage {
    SANDBOX_OPENING, /* DuckDB opens its input by name, so files can still be opened for reading */
    SANDBOX_SEALED,  /* only the descriptors that it has */
};
[[nodiscard]] struct error *sandbox_enter(struct arena *arena, enum sandbox_stage stage);
