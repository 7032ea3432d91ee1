/* Just enough of each dialect's lexer to tell a parameter from an operator, a string or a comment. */
#pragma once
#include "tool/sql/query.h"

struct sql_token {
    enum { TOKEN_OTHER, TOKEN_PARAMETER, TOKEN_NATIVE_PLACEHOLDER } kind;
    struct slice text;
};

struct sql_tokens {
    LIST(struct sql_token) list;
};

/* Leaves out spaces and comments. declared tells "price<@max" from the operator in "tags<@array[1]". */
[[nodiscard]] struct error *sql_tokenize(struct arena *arena, enum sql_dialect dialect, const char *sql,
                                         const json *declared, struct sql_tokens *out);

/* In any letter case. False for an index outside the list, also one that has wrapped below zero. */
bool sql_token_is(const struct sql_tokens *tokens, size_t index, const char *text);

/*
 * Where the name next stands in sql, or NULL. Also in what looks like a string or a comment: where those end depends on
 * the server's version and settings.
 */
const char *sql_find_name(const char *sql, const char *from, const char *name);
