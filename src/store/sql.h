/* SQL on the store's own database. Statements use ?1, ?2 and only what SQLite and PostgreSQL both accept. */
#pragma once
#include "base/error.h"

struct database;

/* After the first error every call does nothing, so a job checks once, at its end. */
struct transaction {
    struct database *database;
    struct arena *arena;
    const char *workspace;
    struct error *error;
};

struct sql_value {
    enum { SQL_END, SQL_NULL, SQL_INTEGER, SQL_TEXT } type;
    int64_t integer;
    struct slice text;
};

struct sql_value sql_integer(int64_t value);
struct sql_value sql_text(const char *text);   /* NULL gives SQL's NULL */
struct sql_value sql_slice(struct slice text); /* likewise for NULL data */

/* Read rows to their end, or call sql_close. */
struct rows {
    struct transaction *transaction;
    void *statement;
};

/* The values are borrowed until the rows end. The text of sql must be constant: it is prepared once. */
#define SQL_QUERY(transaction, sql, ...) \
    sql_query((transaction), (sql), (const struct sql_value[]){__VA_ARGS__ __VA_OPT__(, ){SQL_END}})
struct rows sql_query(struct transaction *transaction, const char *sql, const struct sql_value *values);

/* Returns the count of changed rows. */
#define SQL_RUN(transaction, sql, ...) sql_drain(SQL_QUERY((transaction), (sql), __VA_ARGS__))
int64_t sql_drain(struct rows rows);

bool sql_next(struct rows *rows);
void sql_close(struct rows *rows);

/* Text is copied into the transaction's arena; NULL gives NULL. */
int64_t row_integer(const struct rows *rows, int column);
const char *row_text(const struct rows *rows, int column);
struct slice row_slice(const struct rows *rows, int column);

/* Fails the transaction, unless it has failed already. */
void transaction_fail(struct transaction *transaction, struct error *error);
