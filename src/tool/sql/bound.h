/*
 * A bound value decides whose rows a query returns, so it must match only itself. Databases match loosely: 7 with
 * "007", "bob" with "Bob ", "jose" with "josé".
 */
#pragma once
#include "tool/sql/query.h"

enum sql_spelling {
    SQL_WORDS,
    SQL_PLAIN_NUMBER, /* as a database would print it */
    SQL_ODD_NUMBER,   /* 007, +7, 7.0, 7e0 or " 7": beside a number it would be read as another value */
};

enum sql_spelling sql_spelling_of(const struct sql_parameter *parameter, const json *value);

/* Whether a bound value, or an item of it, is an odd number that stands where only its type can keep it exact. */
bool sql_has_odd_number(const struct sql_query *query, const struct sql_parameter *parameter, const json *value);

/* The cause, for a value that must not go beside numbers. */
const char *sql_odd_number_reason(struct arena *arena, const struct sql_parameter *parameter);
