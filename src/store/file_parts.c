#include "store/file_parts.h"

#include "base/clock.h"
#include "base/file.h"
#include "store/rows/blobs.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PART_BYTES = 256 * 1024 };

#define OF_FILE "FROM file_parts WHERE workspace = ?1 AND digest = ?2"
#define FILE_VALUES sql_text(transaction->workspace), sql_text(digest)

static int64_t count_parts(struct transaction *transaction, const char *digest)
{
    return sql_single_integer(SQL_QUERY(transaction, "SELECT COUNT(*) " OF_FILE, FILE_VALUES));
}

/* An empty file has one empty part. */
void file_parts_put(struct transaction *transaction, const char *folder, const char *digest)
{
    struct sql_value now = sql_integer(clock_now_ms());
    if (SQL_RUN(transaction, "UPDATE file_parts SET stored_at = ?3 WHERE workspace = ?1 AND digest = ?2", FILE_VALUES,
                now))
        return;
    const char *path = blob_path(transaction->arena, folder, digest);
    FILE *file = fopen(path, "re");
    if (!file) {
        transaction_fail(transaction, file_error(transaction->arena, "read", path));
        return;
    }
    char *bytes = memory_zeroed(PART_BYTES);
    for (int64_t part = 0; !transaction->error && !feof(file) && !ferror(file); part++) {
        struct slice read = {bytes, fread(bytes, 1, PART_BYTES, file)};
        SQL_SEND(transaction,
                 "INSERT INTO file_parts (workspace, digest, part, bytes, stored_at) VALUES (?1, ?2, ?3, ?4, ?5) "
                 "ON CONFLICT DO NOTHING",
                 FILE_VALUES, sql_integer(part), sql_blob(read), now);
    }
    if (ferror(file))
        transaction_fail(transaction, file_error(transaction->arena, "read", path));
    free(bytes);
    fclose(file);
}

void file_parts_get(struct transaction *transaction, const char *folder, const char *digest)
{
    int64_t count = access(blob_path(transaction->arena, folder, digest), F_OK) ? count_parts(transaction, digest) : 0;
    if (!count)
        return;
    struct arena *arena = arena_new();
    struct blob_writer *writer;
    struct error *error = blob_begin(arena, folder, &writer);
    for (int64_t part = 0; part < count && !error; part++) {
        struct rows rows =
            SQL_QUERY(transaction, "SELECT bytes " OF_FILE " AND part = ?3", FILE_VALUES, sql_integer(part));
        while (sql_next(&rows))
            error = blob_add(writer, row_value(&rows, 0).text);
    }
    struct blob blob = {0};
    if (!error && !transaction->error && !(error = blob_finish(writer, &blob)) && !text_equal(blob.digest, digest))
        error = error_new(arena, ERROR_INVALID, "the stored file %s is damaged", digest);
    transaction_fail(transaction, error_copy(transaction->arena, error));
    arena_free(arena);
}
