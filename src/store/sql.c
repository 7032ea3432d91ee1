#include "store/drivers/postgres.h"

struct sql_value sql_integer(int64_t value)
{
    return (struct sql_value){SQL_INTEGER, .integer = value};
}

struct sql_value sql_slice(struct slice text)
{
    return (struct sql_value){text.data ? SQL_TEXT : SQL_NULL, .text = text};
}

struct sql_value sql_blob(struct slice bytes)
{
    return (struct sql_value){bytes.data ? SQL_BLOB : SQL_NULL, .text = bytes};
}

struct sql_value sql_text(const char *text)
{
    return sql_slice(text ? slice_of(text) : (struct slice){0});
}

void transaction_fail(struct transaction *transaction, struct error *error)
{
    if (!transaction->error)
        transaction->error = error;
}

static const struct database_driver *driver_of(const struct rows *rows)
{
    return rows->transaction->database->driver;
}

struct rows sql_query(struct transaction *transaction, const char *sql, const struct sql_value *values)
{
    struct rows rows = {.transaction = transaction};
    if (!transaction->error)
        rows.statement = driver_of(&rows)->start(transaction, sql, values);
    return rows;
}

void sql_close(struct rows *rows)
{
    if (rows->statement)
        driver_of(rows)->finish(rows->statement);
    rows->statement = NULL;
}

bool sql_next(struct rows *rows)
{
    if (rows->statement && !rows->transaction->error && driver_of(rows)->next(rows->transaction, rows->statement))
        return true;
    sql_close(rows);
    return false;
}

int64_t sql_drain(struct rows rows)
{
    if (!rows.statement)
        return 0;
    while (driver_of(&rows)->next(rows.transaction, rows.statement))
        continue;
    int64_t changed = driver_of(&rows)->finish(rows.statement);
    return rows.transaction->error ? 0 : changed;
}

void sql_send(struct transaction *transaction, const struct error *if_unchanged, const char *sql,
              const struct sql_value *values)
{
    if (!transaction->error)
        transaction->database->driver->send(transaction, if_unchanged, sql, values);
}

bool sql_is_postgres(const struct transaction *transaction)
{
    return transaction->database->driver == &postgres_store_driver;
}

void sql_publish(struct transaction *transaction, const char *topic, const char *message)
{
    struct notice notice = {transaction->workspace, topic, text_copy(transaction->arena, message)};
    LIST_PUSH(transaction->arena, transaction->published.list, notice);
    if (sql_is_postgres(transaction) && !transaction->error)
        postgres_notify(transaction, &notice);
}

bool sql_has_name(struct sql_names names, const char *name)
{
    LIST_EACH (each, names.list)
        if (text_equal(*each, name))
            return true;
    return false;
}

struct sql_names sql_read_names(struct rows rows)
{
    struct sql_names names = {0};
    while (sql_next(&rows))
        LIST_PUSH(rows.transaction->arena, names.list, row_text(&rows, 0));
    return names;
}

struct sql_names sql_tables(struct transaction *transaction)
{
#define OF_DATA " NOT IN ('migrations', 'nodes', 'node_locks', 'node_revisions') ORDER BY 1"
    return sql_read_names(SQL_QUERY(
        transaction,
        SQL_EITHER(transaction,
                   "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' "
                   "AND name NOT LIKE 'sqlite%' AND name" OF_DATA,
                   "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename" OF_DATA)));
}

struct sql_names sql_columns(struct transaction *transaction, const char *table)
{
    return sql_read_names(SQL_QUERY(transaction,
                                    SQL_EITHER(transaction, "SELECT name FROM pragma_table_info(?1)",
                                               "SELECT attname FROM pg_attribute WHERE attrelid = ?1::regclass AND "
                                               "attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum"),
                                    sql_text(table)));
}

int64_t sql_single_integer(struct rows rows)
{
    int64_t value = 0;
    while (sql_next(&rows))
        value = row_integer(&rows, 0);
    return value;
}

struct sql_value row_value(const struct rows *rows, int column)
{
    return driver_of(rows)->column(rows->statement, column);
}

int64_t row_integer(const struct rows *rows, int column)
{
    return row_value(rows, column).integer;
}

struct slice row_slice(const struct rows *rows, int column)
{
    struct slice text = row_value(rows, column).text;
    rows->transaction->database->read_bytes += text.length;
    return text.data ? (struct slice){slice_copy(rows->transaction->arena, text), text.length} : text;
}

const char *row_text(const struct rows *rows, int column)
{
    return row_slice(rows, column).data;
}
