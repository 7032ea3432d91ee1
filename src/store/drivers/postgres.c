/* Statements are pipelined: nothing is sent until a job reads a result or commits, so a group takes one round trip. */
#include "store/drivers/postgres.h"

#include "base/buffer.h"
#include "base/map.h"

#include <assert.h>
#include <endian.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/queue.h>

enum { MAX_VALUES = 64, MAX_UNREAD = 4096 };
enum {
    BOOLEAN_OID = 16,
    BYTEA_OID = 17,
    INT8_OID = 20,
    INT2_OID = 21,
    INT4_OID = 23,
    TEXT_OID = 25,
    NUMERIC_OID = 1700
};

struct prepared {
    const char *name;
    bool is_sent;
};

/* A command whose answer is still to be read. */
struct command {
    struct postgres_database *postgres;
    struct prepared *prepares;
    const struct error *if_unchanged;
    bool commits, keeps_result, is_answered, is_sync;

    PGresult *result;
    int row;
    struct arena *arena;
    STAILQ_ENTRY(command) link;
};

struct postgres_database {
    struct database base;
    struct arena *arena;
    PGconn *client;
    struct map statements;
    struct buffer key;

    struct arena *transaction_arena;
    bool only_reads, has_committed;
    STAILQ_HEAD(, command) unread;
    size_t unread_count, open_results;
};

static struct postgres_database *postgres_of(struct database *database)
{
    return CONTAINER_OF(database, struct postgres_database, base);
}

PGconn *postgres_client(struct database *database)
{
    return postgres_of(database)->client;
}

static struct error *open_postgres(struct arena *arena, const struct database_address *address,
                                   enum database_access access, struct database **out)
{
    PGconn *client;
    struct error *error = postgres_connect_store(arena, address, access, &client);
    if (error)
        return error;
    struct arena *own = arena_new();
    struct postgres_database *postgres = ARENA_NEW(own, struct postgres_database);
    *postgres = (struct postgres_database){{&postgres_store_driver}, own, client, .transaction_arena = arena_new()};
    STAILQ_INIT(&postgres->unread);
    *out = &postgres->base;
    return NULL;
}

static void close_postgres(struct database *database)
{
    struct postgres_database *postgres = postgres_of(database);
    PQfinish(postgres->client);
    map_clear(&postgres->statements);
    buffer_free(&postgres->key);
    arena_free(postgres->transaction_arena);
    arena_free(postgres->arena);
}

static struct command *expect_answer(struct postgres_database *postgres, bool was_sent)
{
    struct command *command = ARENA_NEW(postgres->transaction_arena, struct command);
    STAILQ_INSERT_TAIL(&postgres->unread, command, link);
    postgres->unread_count++;
    postgres->base.is_lost |= !was_sent;
    return command;
}

static void send_sync(struct postgres_database *postgres)
{
    expect_answer(postgres, PQpipelineSync(postgres->client))->is_sync = true;
}

static void take_failure(struct transaction *transaction, const struct command *command, const PGresult *result)
{
    struct postgres_database *postgres = postgres_of(transaction->database);
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    bool is_fatal = !state || !text_equal(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED), "ERROR");
    /* A server that has become a standby is as good as lost: a new connection looks for the primary. */
    postgres->base.is_lost |= is_fatal || text_equal(state, "25006");
    postgres->base.met_deadlock |= text_equal(state, "40P01");
    postgres->base.met_full_disk |= text_equal(state, "53100");
    /* A server that is told to stop during a commit finishes it, and hangs up before the sync. */
    if (postgres->has_committed)
        return;
    /* Only the server's own word about an earlier statement proves that the commit was not reached. */
    if (state && !(command->commits && is_fatal) && !transaction->error)
        postgres->base.may_have_kept = false;
    transaction_fail(transaction, command->if_unchanged && text_equal(state, "22012")
                                      ? error_copy(transaction->arena, command->if_unchanged)
                                      : postgres_error(transaction->arena, postgres->client, result));
}

static void read_answer(struct transaction *transaction, struct command *command)
{
    struct postgres_database *postgres = postgres_of(transaction->database);
    PGresult *result = postgres->base.is_lost ? NULL : PQgetResult(postgres->client);
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_FATAL_ERROR)
        take_failure(transaction, command, result);
    if (command->prepares)
        command->prepares->is_sent = status == PGRES_COMMAND_OK;
    postgres->has_committed |= command->commits && status == PGRES_COMMAND_OK;
    command->is_answered = true;
    if (command->keeps_result)
        command->result = result;
    else
        PQclear(result);
    if (!command->is_sync && !postgres->base.is_lost)
        PQclear(PQgetResult(postgres->client)); /* the NULL that ends a command's results */
}

static void read_answers(struct transaction *transaction)
{
    struct postgres_database *postgres = postgres_of(transaction->database);
    struct command *command;
    STAILQ_FOREACH(command, &postgres->unread, link)
    read_answer(transaction, command);
    STAILQ_INIT(&postgres->unread);
    postgres->unread_count = 0;
}

static void exchange(struct transaction *transaction)
{
    send_sync(postgres_of(transaction->database));
    read_answers(transaction);
}

/* A statement is prepared for each pattern of types that it is used with. */
static struct prepared *find_prepared(struct postgres_database *postgres, const char *sql,
                                      const struct sql_value *values, bool must_change)
{
    buffer_truncate(&postgres->key, 0);
    for (; values->type != SQL_END; values++)
        buffer_add_byte(&postgres->key, (char)('0' + values->type));
    buffer_add_byte(&postgres->key, must_change ? '!' : ' ');
    buffer_add_text(&postgres->key, sql);
    struct prepared *prepared = map_get(&postgres->statements, postgres->key.data);
    if (!prepared) {
        prepared = ARENA_NEW(postgres->arena, struct prepared);
        prepared->name = text_format(postgres->arena, "s%zu", postgres->statements.count);
        map_put(&postgres->statements, text_copy(postgres->arena, postgres->key.data), prepared);
    }
    return prepared;
}

static struct command *queue_statement(struct postgres_database *postgres, const char *sql,
                                       const struct sql_value *values, bool must_change)
{
    static const Oid oids[] = {
        [SQL_NULL] = TEXT_OID, [SQL_INTEGER] = INT8_OID, [SQL_TEXT] = TEXT_OID, [SQL_BLOB] = BYTEA_OID};
    Oid types[MAX_VALUES];
    uint64_t integers[MAX_VALUES];
    const char *data[MAX_VALUES];
    int lengths[MAX_VALUES], is_binary[MAX_VALUES], count = 0;
    for (const struct sql_value *value = values; value->type != SQL_END; value++, count++) {
        assert(count < MAX_VALUES);
        types[count] = oids[value->type];
        integers[count] = htobe64(value->integer);
        data[count] = value->type == SQL_INTEGER ? (const char *)&integers[count] : value->text.data;
        lengths[count] = (int)(value->type == SQL_INTEGER ? sizeof *integers : value->text.length);
        is_binary[count] = true;
    }
    struct prepared *prepared = find_prepared(postgres, sql, values, must_change);
    if (!prepared->is_sent) {
        const char *text = postgres_statement(postgres->transaction_arena, sql, values);
        /* The server itself must refuse, by dividing by zero, since the commit follows without waiting. */
        if (must_change)
            text = text_format(postgres->transaction_arena,
                               "WITH changed AS (%s RETURNING 1) SELECT 1 / COUNT(*) FROM changed", text);
        expect_answer(postgres, PQsendPrepare(postgres->client, prepared->name, text, count, types))->prepares =
            prepared;
        prepared->is_sent = true;
    }
    return expect_answer(postgres,
                         PQsendQueryPrepared(postgres->client, prepared->name, count, data, lengths, is_binary, false));
}

static void renew_arena(struct postgres_database *postgres)
{
    arena_free(postgres->transaction_arena);
    postgres->transaction_arena = arena_new();
    postgres->open_results = 0;
}

static void send_statement(struct transaction *transaction, const struct error *if_unchanged, const char *sql,
                           const struct sql_value *values)
{
    struct postgres_database *postgres = postgres_of(transaction->database);
    queue_statement(postgres, sql, values, if_unchanged)->if_unchanged = if_unchanged;
    if (postgres->unread_count < MAX_UNREAD)
        return;
    exchange(transaction);
    if (!postgres->open_results)
        renew_arena(postgres);
}

static void clear_result(void *data)
{
    struct command *command = data;
    PQclear(command->result);
    command->result = NULL;
    command->keeps_result = false;
}

static void *start_statement(struct transaction *transaction, const char *sql, const struct sql_value *values)
{
    struct postgres_database *postgres = postgres_of(transaction->database);
    struct command *command = queue_statement(postgres, sql, values, false);
    command->keeps_result = true;
    command->row = -1;
    command->postgres = postgres;
    postgres->open_results++;
    arena_on_free(postgres->transaction_arena, clear_result, command);
    return command;
}

static bool next_row(struct transaction *transaction, void *statement)
{
    struct command *command = statement;
    if (!command->is_answered)
        exchange(transaction);
    arena_free(command->arena);
    command->arena = NULL;
    return !transaction->error && ++command->row < PQntuples(command->result);
}

static struct sql_value read_column(void *statement, int column)
{
    struct command *command = statement;
    if (PQgetisnull(command->result, command->row, column))
        return sql_text(NULL);
    struct slice text = {PQgetvalue(command->result, command->row, column),
                         PQgetlength(command->result, command->row, column)};
    switch (PQftype(command->result, column)) {
    case BOOLEAN_OID:
        return sql_integer(*text.data == 't');
    case INT2_OID:
    case INT4_OID:
    case INT8_OID:
    case NUMERIC_OID:
        return sql_integer(strtoll(text.data, NULL, 10));
    case BYTEA_OID:
        text.data = (const char *)PQunescapeBytea((const unsigned char *)text.data, &text.length);
        command->arena = command->arena ? command->arena : arena_new();
        arena_on_free(command->arena, PQfreemem, (void *)text.data);
        return sql_blob(text);
    default:
        return sql_slice(text);
    }
}

static int64_t finish_statement(void *statement)
{
    struct command *command = statement;
    int64_t changed = strtoll(PQcmdTuples(command->result), NULL, 10);
    arena_free(command->arena);
    clear_result(command);
    command->postgres->open_results--;
    return changed;
}

static void begin(struct transaction *transaction, enum database_access access)
{
    struct postgres_database *postgres = postgres_of(transaction->database);
    read_answers(transaction);
    renew_arena(postgres);
    postgres->only_reads = access == DATABASE_READ;
    postgres->has_committed = false;
    /* A server that has hung up is noticed now, and not at a commit whose outcome would be unknown. */
    struct pollfd hang_up = {PQsocket(postgres->client), POLLRDHUP};
    if (!postgres->only_reads && poll(&hang_up, 1, 0)) {
        postgres->base.is_lost = true;
        transaction_fail(transaction, error_new(transaction->arena, ERROR_UNAVAILABLE, "the store has hung up"));
    }
    SQL_SEND(transaction, postgres->only_reads ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
                                               : "BEGIN ISOLATION LEVEL READ COMMITTED");
    if (access == DATABASE_WRITE)
        SQL_SEND(transaction, "SELECT pg_advisory_xact_lock(" POSTGRES_SCHEMA_NUMBER ")");
}

static void commit(struct transaction *transaction)
{
    struct postgres_database *postgres = postgres_of(transaction->database);
    /* The end of a read is not waited for. */
    if (postgres->only_reads) {
        SQL_SEND(transaction, "COMMIT");
        send_sync(postgres);
        return;
    }
    queue_statement(postgres, "COMMIT", SQL_VALUES(), false)->commits = true;
    postgres->base.may_have_kept = true;
    exchange(transaction);
    postgres->base.may_have_kept &= postgres->base.is_lost;
}

static void roll_back(struct database *database)
{
    struct postgres_database *postgres = postgres_of(database);
    struct transaction ending = {database, postgres->transaction_arena};
    if (database->is_lost)
        return;
    /* A failure among the statements that are still unsent would skip all that follows it up to a sync. */
    send_sync(postgres);
    expect_answer(postgres, PQsendQueryParams(postgres->client, "ROLLBACK", 0, NULL, NULL, NULL, NULL, false));
    exchange(&ending);
}

/* Only the simple protocol takes several statements at once, and it cannot be pipelined. */
static void run_script(struct transaction *transaction, const char *statements)
{
    struct postgres_database *postgres = postgres_of(transaction->database);
    exchange(transaction);
    if (transaction->error)
        return;
    PQexitPipelineMode(postgres->client);
    PGresult *result = PQexec(postgres->client, postgres_script(transaction->arena, statements));
    if (PQresultStatus(result) == PGRES_FATAL_ERROR)
        take_failure(transaction, &(struct command){0}, result);
    PQclear(result);
    PQenterPipelineMode(postgres->client);
}

const struct database_driver postgres_store_driver = {
    .open = open_postgres,
    .close = close_postgres,
    .begin = begin,
    .commit = commit,
    .roll_back = roll_back,
    .run_script = run_script,
    .send = send_statement,
    .start = start_statement,
    .next = next_row,
    .column = read_column,
    .finish = finish_statement,
};
