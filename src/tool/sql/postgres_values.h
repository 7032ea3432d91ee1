/* Between JSON and PostgreSQL's text format. */
#pragma once
#include "tool/sql/query.h"

#include <postgres_ext.h>

/* An array's items have the type oid; for any other type the delimiter is 0. */
struct postgres_type {
    Oid oid;
    char delimiter;
};

/* True for the common types, which are known not to be arrays without asking the server. */
bool postgres_type_is_plain(Oid oid);

json *postgres_read_value(struct arena *arena, struct postgres_type type, struct slice text);

/* A query's text and parameters, as libpq takes them. */
struct postgres_statement {
    const char *sql;
    int count;
    Oid *types;
    const char **values;
    const json **arrays; /* for each parameter that is an array outside IN (…), which the server may want as JSON */
    const struct sql_parameter **odd_numbers; /* for each that the server must not take for a number */
    bool needs_describing;                    /* it has one of either */
    const struct sql_parameter *misread;      /* set by postgres_adapt: an odd number that would be */
};

struct postgres_statement postgres_bind(struct arena *arena, const struct sql_query *query, const json *values);

/* Corrects a parameter, given the type that the server has inferred for it. */
void postgres_adapt(struct arena *arena, struct postgres_statement *statement, int index, Oid inferred);
