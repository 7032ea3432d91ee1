#include "base/buffer.h"
#include "base/map.h"
#include "store/drivers/database.h"

#include <sqlite3.h>
#include <string.h>

enum { BUSY_TIMEOUT_MS = 10000, CLEARING_WAIT_MS = 1000, PAGE_BYTES = 4096 };

struct sqlite_database {
    struct database base;
    struct arena *arena;
    sqlite3 *handle;
    struct map statements;
    bool log_holds_erased;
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
    sqlite3 *handle = sqlite_of(transaction->database)->handle;
    int code = sqlite3_extended_errcode(handle);
    transaction->database->met_full_disk |= code == SQLITE_FULL || code == SQLITE_IOERR_SHMSIZE;
    transaction_fail(transaction, last_error(transaction->arena, handle));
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
    arena_free(sqlite->arena);
}

static struct error *sqlite_open(struct arena *arena, const struct database_address *address,
                                 enum database_access access, struct database **out)
{
    static const char *const settings[] = {
        /* Caches are small: a reader's is dropped at each commit, and the writer touches only the newest pages. */
        [DATABASE_READ] = "PRAGMA query_only = ON; PRAGMA cache_size = -256",
        [DATABASE_WRITE] =
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            "PRAGMA cache_size = -512; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432",
    };
    const char *path = address->location;
    struct arena *own = arena_new();
    struct sqlite_database *sqlite = ARENA_NEW(own, struct sqlite_database);
    *sqlite = (struct sqlite_database){{&sqlite_driver}, own};
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path, &sqlite->handle, flags, NULL) || sqlite3_busy_timeout(sqlite->handle, BUSY_TIMEOUT_MS) ||
        sqlite3_exec(sqlite->handle, settings[access], NULL, NULL, NULL)) {
        struct error *error = error_prefix(arena, last_error(arena, sqlite->handle), "%s", path);
        sqlite_close(&sqlite->base);
        return error;
    }
    if (address->max_log_bytes)
        sqlite3_wal_autocheckpoint(sqlite->handle, (int)(address->max_log_bytes / PAGE_BYTES));
    *out = &sqlite->base;
    return NULL;
}

static void sqlite_begin(struct transaction *transaction, enum database_access access)
{
    SQL_RUN(transaction, access == DATABASE_READ ? "BEGIN" : "BEGIN IMMEDIATE");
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

/* A long reader, such as a backup, must not hold up the writer: it is waited for once, and later commits try again. */
void sqlite_clear_log(struct database *database, bool has_erased)
{
    struct sqlite_database *sqlite = sqlite_of(database);
    if (!has_erased && !sqlite->log_holds_erased)
        return;
    sqlite3_busy_timeout(sqlite->handle, sqlite->log_holds_erased ? 0 : CLEARING_WAIT_MS);
    sqlite->log_holds_erased = sqlite3_wal_checkpoint_v2(sqlite->handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(sqlite->handle, BUSY_TIMEOUT_MS);
}

int64_t sqlite_reusable_bytes(struct database *database)
{
    struct transaction transaction = {.database = database, .arena = arena_new()};
    int64_t pages = sql_single_integer(SQL_QUERY(&transaction, "PRAGMA freelist_count"));
    arena_free(transaction.arena);
    return pages * PAGE_BYTES;
}

/* The one writer needs no locks on rows. */
static const char *without_row_locks(struct arena *arena, const char *sql)
{
    struct buffer text = {.arena = arena};
    for (const char *found; (found = strstr(sql, " FOR UPDATE"));) {
        buffer_add(&text, (struct slice){sql, found - sql});
        sql = found + strlen(" FOR UPDATE");
        sql += text_starts_with(sql, " SKIP LOCKED") ? strlen(" SKIP LOCKED") : 0;
    }
    buffer_add_text(&text, sql);
    return buffer_text(&text);
}

static int bind_value(sqlite3_stmt *statement, int index, const struct sql_value *value)
{
    if (value->type == SQL_INTEGER)
        return sqlite3_bind_int64(statement, index, value->integer);
    if (value->type == SQL_BLOB)
        return sqlite3_bind_blob64(statement, index, value->text.data, value->text.length, SQLITE_STATIC);
    return sqlite3_bind_text64(statement, index, value->text.data, value->text.length, SQLITE_STATIC, SQLITE_UTF8);
}

static void *sqlite_start(struct transaction *transaction, const char *sql, const struct sql_value *values)
{
    struct sqlite_database *sqlite = sqlite_of(transaction->database);
    sqlite3_stmt *statement = map_get(&sqlite->statements, sql);
    if (!statement) {
        if (sqlite3_prepare_v3(sqlite->handle, without_row_locks(transaction->arena, sql), -1,
                               SQLITE_PREPARE_PERSISTENT, &statement, NULL)) {
            fail(transaction);
            return NULL;
        }
        map_put(&sqlite->statements, text_copy(sqlite->arena, sql), statement);
    }
    for (int index = 1; values->type != SQL_END; index++, values++) {
        if (bind_value(statement, index, values)) {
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
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER)
        return sql_integer(sqlite3_column_int64(statement, column));
    const char *data = type == SQLITE_BLOB ? sqlite3_column_blob(statement, column)
                                           : (const char *)sqlite3_column_text(statement, column);
    struct slice bytes = {data, sqlite3_column_bytes(statement, column)};
    return type != SQLITE_BLOB ? sql_slice(bytes) : sql_blob(data ? bytes : slice_of(""));
}

static int64_t sqlite_finish(void *statement)
{
    sqlite3_reset(statement);
    return sqlite3_changes64(sqlite3_db_handle(statement));
}

static void sqlite_send(struct transaction *transaction, const struct error *if_unchanged, const char *sql,
                        const struct sql_value *values)
{
    if (!sql_drain(sql_query(transaction, sql, values)) && if_unchanged)
        transaction_fail(transaction, error_copy(transaction->arena, if_unchanged));
}

const struct database_driver sqlite_driver = {
    .open = sqlite_open,
    .close = sqlite_close,
    .begin = sqlite_begin,
    .commit = sqlite_commit,
    .roll_back = sqlite_roll_back,
    .run_script = sqlite_run_script,
    .send = sqlite_send,
    .start = sqlite_start,
    .next = sqlite_next,
    .column = sqlite_column,
    .finish = sqlite_finish,
};
