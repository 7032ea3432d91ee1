#include "base/map.h"
#include "store/database.h"

#include <sqlite3.h>
#include <stdlib.h>

enum { BUSY_TIMEOUT_MS = 10000 };

struct sqlite_database {
    struct database base;
    sqlite3 *handle;
    struct map statements;
};

static struct sqlite_database *sqlite_of(struct database *database)
{
    return CONTAINER_OF(database, struct sqlite_database, base);
}

static struct error *last_error(struct arena *arena, sqlite3 *handle)
{
    return error_new(arena, ERROR_UNAVAILABLE, "the store failed: %s", sqlite3_errmsg(handle));
}

static void fail(struct transaction *transaction)
{
    transaction_fail(transaction, last_error(transaction->arena, sqlite_of(transaction->database)->handle));
}

static void finalize_statement([[maybe_unused]] void *user, [[maybe_unused]] const char *sql, void *statement)
{
    sqlite3_finalize(statement);
}

static void sqlite_close(struct database *database)
{
    struct sqlite_database *sqlite = sqlite_of(database);
    map_each(&sqlite->statements, finalize_statement, NULL);
    map_clear(&sqlite->statements);
    sqlite3_close(sqlite->handle);
    free(sqlite);
}

static struct error *sqlite_open(struct arena *arena, const char *path, enum database_access access,
                                 struct database **out)
{
    static const char *const settings[] = {
        /* Caches are small: a reader's is dropped at each commit, and the writer touches only the newest pages. */
        [DATABASE_READ] = "PRAGMA query_only = ON; PRAGMA cache_size = -256",
        [DATABASE_WRITE] =
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            "PRAGMA cache_size = -512; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432",
    };
    struct sqlite_database *sqlite = memory_zeroed(sizeof *sqlite);
    sqlite->base.driver = &sqlite_driver;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path, &sqlite->handle, flags, NULL) || sqlite3_busy_timeout(sqlite->handle, BUSY_TIMEOUT_MS) ||
        sqlite3_exec(sqlite->handle, settings[access], NULL, NULL, NULL)) {
        struct error *error = error_prefix(arena, last_error(arena, sqlite->handle), "%s", path);
        sqlite_close(&sqlite->base);
        return error;
    }
    *out = &sqlite->base;
    return NULL;
}

static void sqlite_begin(struct transaction *transaction, enum database_access access)
{
    SQL_RUN(transaction, access == DATABASE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
}

static void sqlite_commit(struct transaction *transaction)
{
    SQL_RUN(transaction, "COMMIT");
}

static void sqlite_roll_back(struct database *database)
{
    sqlite3_exec(sqlite_of(database)->handle, "ROLLBACK", NULL, NULL, NULL);
}

static void sqlite_run_script(struct transaction *transaction, const char *statements)
{
    if (!transaction->error && sqlite3_exec(sqlite_of(transaction->database)->handle, statements, NULL, NULL, NULL))
        fail(transaction);
}

static void *sqlite_start(struct transaction *transaction, const char *sql, const struct sql_value *values)
{
    struct sqlite_database *sqlite = sqlite_of(transaction->database);
    sqlite3_stmt *statement = map_get(&sqlite->statements, sql);
    if (!statement) {
        if (sqlite3_prepare_v3(sqlite->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL)) {
            fail(transaction);
            return NULL;
        }
        map_put(&sqlite->statements, sql, statement);
    }
    for (int index = 1; values->type != SQL_END; index++, values++) {
        int code = values->type == SQL_INTEGER ? sqlite3_bind_int64(statement, index, values->integer)
                                               : sqlite3_bind_text64(statement, index, values->text.data,
                                                                     values->text.length, SQLITE_STATIC, SQLITE_UTF8);
        if (code) {
            fail(transaction);
            return NULL;
        }
    }
    return statement;
}

static bool sqlite_next(struct transaction *transaction, void *statement)
{
    int code = sqlite3_step(statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        fail(transaction);
    return code == SQLITE_ROW;
}

static struct sql_value sqlite_column(void *statement, int column)
{
    if (sqlite3_column_type(statement, column) == SQLITE_INTEGER)
        return sql_integer(sqlite3_column_int64(statement, column));
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return sql_slice((struct slice){text, sqlite3_column_bytes(statement, column)});
}

static int64_t sqlite_finish(void *statement)
{
    sqlite3_reset(statement);
    return sqlite3_changes64(sqlite3_db_handle(statement));
}

const struct database_driver sqlite_driver = {
    .open = sqlite_open,
    .close = sqlite_close,
    .begin = sqlite_begin,
    .commit = sqlite_commit,
    .roll_back = sqlite_roll_back,
    .run_script = sqlite_run_script,
    .start = sqlite_start,
    .next = sqlite_next,
    .column = sqlite_column,
    .finish = sqlite_finish,
};
