/* An owner's SQL, cut at each @name, so that a driver can put its own placeholders there. Values never enter it. */
#pragma once
#include "base/json.h"

enum sql_dialect { SQL_POSTGRES, SQL_MYSQL };

/* As the owner declared it. It says what a missing value would have been. */
enum sql_type { SQL_ANY, SQL_INTEGER, SQL_NUMBER, SQL_BOOLEAN, SQL_ARRAY, SQL_INSTANT };

struct sql_parameter {
    const char *name;
    enum sql_type type, item_type;
    /* For the caller of sql_query_compile to set. */
    bool is_bound;        /* filled by the server */
    bool is_phone_number; /* and with the conversation's */
};

enum sql_role {
    SQL_VALUE,     /* @name */
    SQL_NULL_TEST, /* @name, before IS NULL or IS NOT NULL */
    SQL_IN,        /* the whole of IN (@name) */
    SQL_NOT_IN,    /* the whole of NOT IN (@name) */
};

/* What a value may be found equal to. */
enum sql_match {
    SQL_MATCHES_NOTHING, /* it is a limit, or the end of a range */
    SQL_MATCHES_COLUMN,  /* the whole condition is "column = @name", so another may be joined to it */
    SQL_MATCHES_OTHER,
};

struct sql_use {
    struct slice text_before;
    size_t parameter;
    enum sql_role role;
    enum sql_match match;
    struct slice column;
};

struct sql_query {
    const char *name;
    size_t index; /* among its tool's queries */
    bool starts_as_select;
    LIST(struct sql_parameter) parameters;
    LIST(struct sql_use) uses;
    struct slice tail; /* after the last use, without a final semicolon or comment */
};

/* declared maps each name that the SQL may use to its JSON Schema. *out keeps nothing of the arguments. */
[[nodiscard]] struct error *sql_query_compile(struct arena *arena, enum sql_dialect dialect, const char *sql,
                                              const json *declared, struct sql_query *out);

/* NULL if the query does not use it. */
const struct sql_parameter *sql_query_find(const struct sql_query *query, const char *name);

/* Whether the use is IN or NOT IN of an array. values has the arguments by name. */
bool sql_use_is_list(const struct sql_query *query, const struct sql_use *use, const json *values);

/* Adds the text before the use, then the placeholders, inside IN (…) or NOT IN (…) if the use has those. */
void sql_use_write(struct buffer *sql, const struct sql_use *use, const char *placeholders);

/* What stands for @name in "column = @name" or "@name = column", so that the condition must hold too. */
const char *sql_use_join(struct arena *arena, const struct sql_use *use, const char *placeholder,
                         const char *condition);

/* A value as a database reads it: a string as it is, 5.0 as 5, and anything else as JSON. NULL for nothing. */
const char *sql_value_text(struct arena *arena, const json *value);
