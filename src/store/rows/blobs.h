/* The content of a project's files, kept beside the database under its digest. */
#pragma once
#include "base/error.h"

#define BLOB_MAX_BYTES (2048LL * 1024 * 1024)

struct blob {
    const char *digest;
    int64_t size;
};

struct blob_writer;

/* folder is the store's. The writer lives in arena; if that is freed before blob_finish, nothing is kept. */
[[nodiscard]] struct error *blob_begin(struct arena *arena, const char *folder, struct blob_writer **out);
[[nodiscard]] struct error *blob_add(struct blob_writer *writer, struct slice bytes);

/* Waits for the disk. */
[[nodiscard]] struct error *blob_finish(struct blob_writer *writer, struct blob *out);

/* In place of blob_finish: keeps nothing, and gives a path at which it can be read until the arena is freed. */
const char *blob_try(struct blob_writer *writer, struct blob *out);

/* Copies a file in. With a NULL folder it only measures the file. */
[[nodiscard]] struct error *blob_import(struct arena *arena, const char *folder, const char *path, struct blob *out);

char *blob_path(struct arena *arena, const char *folder, const char *digest);
