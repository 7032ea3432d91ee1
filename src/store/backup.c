#include "store/backup.h"

#include "base/clock.h"
#include "base/file.h"
#include "store/copy.h"
#include "store/engine.h"
#include "store/file_parts.h"
#include "store/rows/blobs.h"
#include "store/rows/calls.h"
#include "store/rows/work_rows.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In SQLite's header. It tells a backup from a store's own database, which lacks the files. */
#define APPLICATION_ID "1112753218"
/* Its user_version, if the store was being served, and so may have gone on. */
#define WAS_SERVED "1"
enum { DIGEST_DIGITS = 64 };

static struct transaction open_sqlite(struct arena *arena, const char *path, enum database_access access)
{
    struct transaction transaction = {.arena = arena};
    transaction.error = sqlite_driver.open(arena, &(struct database_address){path}, access, &transaction.database);
    return transaction;
}

static struct transaction begin_on_store(struct arena *arena, const struct store_options *options,
                                         enum database_access access)
{
    struct transaction transaction = {.arena = arena};
    if (options->url)
        transaction.error = postgres_store_driver.open(arena, &(struct database_address){options->url, "backup"},
                                                       access, &transaction.database);
    else if (!(transaction.error = sqlite_make_file(arena, options)))
        transaction = open_sqlite(arena, sqlite_path(arena, options->folder), access);
    if (!transaction.error)
        transaction.database->driver->begin(&transaction, access);
    return transaction;
}

/* What was not committed is dropped. */
static struct error *close_transaction(const struct transaction *transaction)
{
    if (transaction->database)
        transaction->database->driver->close(transaction->database);
    return transaction->error;
}

static struct transaction open_backup(struct arena *arena, const char *path)
{
    if (access(path, R_OK))
        return (struct transaction){.error = file_error(arena, "read", path)};
    struct transaction backup = open_sqlite(arena, path, DATABASE_READ);
    if (!sql_single_integer(
            SQL_QUERY(&backup, "SELECT application_id = " APPLICATION_ID " FROM pragma_application_id")))
        backup.error = error_new(arena, ERROR_INVALID, "%s is not a whole file from \"beseda backup\"", path);
    return backup;
}

/* A file is on disk before a resource names it, so one that is listed after the tables were read misses nothing. */
static void pack_files(struct transaction *backup, const char *store_folder)
{
    struct sql_names workspaces = sql_read_names(SQL_QUERY(backup, "SELECT id FROM workspaces"));
    LIST_EACH (workspace, workspaces.list) {
        const char *folder = workspace_folder(backup->arena, store_folder, backup->workspace = *workspace);
        const char *path = blob_path(backup->arena, folder, "");
        DIR *files = opendir(path);
        if (!files) {
            struct error *error = file_error(backup->arena, "read", path);
            transaction_fail(backup, error->code == ERROR_NOT_FOUND ? NULL : error);
            continue;
        }
        for (const struct dirent *file; (file = readdir(files));)
            if (strlen(file->d_name) == DIGEST_DIGITS)
                file_parts_put(backup, folder, file->d_name);
        closedir(files);
    }
}

static void unpack_files(struct transaction *backup, const char *store_folder)
{
    for (struct rows rows = SQL_QUERY(backup, "SELECT workspace, digest FROM file_parts WHERE part = 0");
         sql_next(&rows);) {
        backup->workspace = row_text(&rows, 0);
        file_parts_get(backup, workspace_folder(backup->arena, store_folder, backup->workspace), row_text(&rows, 1));
    }
}

static struct error *fill(struct transaction *source, const struct store_options *store, const char *path,
                          int64_t *row_count)
{
    struct transaction backup = open_sqlite(source->arena, path, DATABASE_WRITE);
    if (backup.error)
        return backup.error;
    /* It gets its name only when it is whole and on disk. */
    sqlite_driver.run_script(&backup, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16384;"
                                      "PRAGMA application_id = " APPLICATION_ID "; BEGIN");
    if (store->url ? sql_single_integer(SQL_QUERY(source, "SELECT COUNT(*) FROM nodes"))
                   : folder_lock_is_held(source->arena, store->folder))
        sqlite_driver.run_script(&backup, "PRAGMA user_version = " WAS_SERVED);
    *row_count = copy_store(source, &backup, NULL);
    if (!store->url)
        pack_files(&backup, store->folder);
    sqlite_driver.commit(&backup);
    close_transaction(&backup);
    return source->error ? source->error : backup.error;
}

struct error *backup_write(struct arena *arena, const struct store_options *store, const char *path, int64_t *row_count)
{
    struct transaction earlier = open_backup(arena, path);
    if (close_transaction(&earlier) && earlier.error->code != ERROR_NOT_FOUND)
        return error_new(arena, ERROR_CONFLICT, "%s exists and is not a backup; choose another name", path);
    struct transaction source = begin_on_store(arena, store, DATABASE_READ);
    if (!source.error && !database_has_store(&source))
        transaction_fail(&source, error_new(arena, ERROR_NOT_FOUND, "there is no store in that database"));
    char *temporary_path = text_format(arena, "%s.XXXXXX", path);
    int descriptor = source.error ? -1 : mkostemp(temporary_path, O_CLOEXEC);
    transaction_fail(&source, descriptor < 0 ? file_error(arena, "write", path)
                                             : fill(&source, store, temporary_path, row_count));
    if (!close_transaction(&source))
        return file_commit(arena, descriptor, temporary_path, path);
    if (descriptor >= 0) {
        close(descriptor);
        unlink(temporary_path);
    }
    return source.error;
}

struct error *backup_restore(struct arena *arena, const struct store_options *store, const char *path,
                             int64_t *row_count)
{
    struct transaction backup = open_backup(arena, path);
    if (!backup.error && !sql_has_name(sql_read_names(SQL_QUERY(&backup, "PRAGMA quick_check(1)")), "ok"))
        backup.error = error_new(arena, ERROR_INVALID, "%s is damaged", path);
    if (backup.error)
        return close_transaction(&backup);
    struct transaction target = begin_on_store(arena, store, DATABASE_WRITE);
    if (!target.error && database_has_store(&target))
        target.error = error_new(arena, ERROR_CONFLICT, "there is a store in %s already; restore into an empty one",
                                 store->url ? "that database" : store->folder);
    if (!target.error)
        *row_count = copy_store(&backup, &target, store->url ? NULL : "file_parts");
    if (!target.error && !store->url)
        unpack_files(&backup, store->folder);
    if (sql_single_integer(SQL_QUERY(&backup, "SELECT user_version = " WAS_SERVED " FROM pragma_user_version"))) {
        work_rows_doubt_due(&target, clock_now_ms());
        calls_doubt_due(&target, clock_now_ms());
    }
    transaction_fail(&target, close_transaction(&backup));
    if (!target.error)
        target.database->driver->commit(&target);
    return close_transaction(&target);
}
