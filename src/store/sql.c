#include "store/database.h"

struct sql_value sql_integer(int64_t value)
{
    return (struct sql_value){SQL_INTEGER, .integer = value};
}

struct sql_value sql_slice(struct slice text)
{
    return (struct sql_value){text.data ? SQL_TEXT : SQL_NULL, .text = text};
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

int64_t row_integer(const struct rows *rows, int column)
{
    return driver_of(rows)->column(rows->statement, column).integer;
}

struct slice row_slice(const struct rows *rows, int column)
{
    struct slice text = driver_of(rows)->column(rows->statement, column).text;
    return text.data ? (struct slice){slice_copy(rows->transaction->arena, text), text.length} : text;
}

const char *row_text(const struct rows *rows, int column)
{
    return row_slice(rows, column).data;
}
