/* The server's side of a sealed program that reads one file. Private to this folder. */
#pragma once
#include "document/source.h"

struct reading {
    struct arena *arena;
    const struct document_source *source;
    const char *program; /* its name among the shipped files; the reader of documents by default */
    const char *job;
    size_t bytes_left; /* of all that it may send */
    void (*take)(const struct reading *reading, const json *item);
    void *user;
};

/* Blocks. A fault of the file is ERROR_INVALID. */
[[nodiscard]] struct error *reading_run(struct reading *reading);
