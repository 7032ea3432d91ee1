/* Between JSON and the binary protocol of MySQL's prepared statements. */
#pragma once
#include "tool/sql/query.h"

#include <mysql.h>

struct mysql_statement {
    const char *sql;
    LIST(MYSQL_BIND) parameters;
};

/* exact is the placeholder for bound text. */
struct mysql_statement mysql_statement_bind(struct arena *arena, const struct sql_query *query, const json *values,
                                            const char *exact);

struct mysql_instant {
    char *text;
    json *cell;
};

struct mysql_reader {
    struct arena *arena;
    MYSQL_STMT *statement;
    const MYSQL_FIELD *fields;
    unsigned count;
    MYSQL_BIND *columns;
    /* TIMESTAMP cells. They end in Z, but are in the session's zone until the caller corrects them. */
    LIST(struct mysql_instant) instants;
};

/* For a statement that has been executed. fields must outlive the reader. */
struct mysql_reader mysql_reader_begin(struct arena *arena, MYSQL_STMT *statement, const MYSQL_FIELD *fields);

/* The row that was fetched last. */
json *mysql_reader_row(struct mysql_reader *reader);
