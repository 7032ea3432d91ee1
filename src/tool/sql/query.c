#include "tool/sql/query.h"

#include "tool/sql/tokens.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

static enum sql_type declared_type(const json *schema)
{
    static const char *const names[] = {
        [SQL_INTEGER] = "integer", [SQL_NUMBER] = "number", [SQL_BOOLEAN] = "boolean", [SQL_ARRAY] = "array"};
    const json *type = json_get(schema, "type");
    if (text_equal(json_get_text(schema, "format"), "date-time"))
        return SQL_INSTANT;
    for (enum sql_type i = SQL_INTEGER; i <= SQL_ARRAY && !json_has_text(type, "string"); i++)
        if (text_equal(json_text(type), names[i]) || json_has_text(type, names[i]))
            return i;
    return SQL_ANY;
}

const struct sql_parameter *sql_query_find(const struct sql_query *query, const char *name)
{
    LIST_EACH (parameter, query->parameters)
        if (text_equal(parameter->name, name))
            return parameter;
    return NULL;
}

static struct error *undeclared(struct arena *arena, const char *name, const json *declared)
{
    struct suggestion suggestion = {.typed = name};
    JSON_EACH (entry, declared)
        suggestion_offer(&suggestion, entry.key);
    return error_new(arena, ERROR_INVALID, "@%s is not declared; %s", name,
                     suggestion.best ? text_format(arena, "did you mean @%s?", suggestion.best)
                                     : "add it to parameters.properties or to bind");
}

static struct error *note_parameter(struct arena *arena, struct sql_query *query, const struct sql_token *token,
                                    const json *declared, size_t *index)
{
    const char *name = slice_copy(arena, (struct slice){token->text.data + 1, token->text.length - 1});
    const struct sql_parameter *known = sql_query_find(query, name);
    *index = known ? (size_t)(known - query->parameters.items) : query->parameters.count;
    const json *schema = json_get(declared, name);
    if (!known)
        LIST_PUSH(arena, query->parameters,
                  (struct sql_parameter){name, declared_type(schema), declared_type(json_get(schema, "items"))});
    return known || schema ? NULL : undeclared(arena, name, declared);
}

static enum sql_role role_at(const struct sql_tokens *tokens, size_t at)
{
    if (sql_token_is(tokens, at - 2, "in") && sql_token_is(tokens, at - 1, "(") && sql_token_is(tokens, at + 1, ")"))
        return sql_token_is(tokens, at - 3, "not") ? SQL_NOT_IN : SQL_IN;
    size_t last = at + 2 + sql_token_is(tokens, at + 2, "not");
    return sql_token_is(tokens, at + 1, "is") && sql_token_is(tokens, last, "null") ? SQL_NULL_TEST : SQL_VALUE;
}

static const char *end_of(const struct sql_token *token)
{
    return token->text.data + token->text.length;
}

static bool is_one_of(const struct sql_tokens *tokens, size_t at, const char *const *words)
{
    while (*words && !sql_token_is(tokens, at, *words))
        words++;
    return *words;
}

static bool is_name(const struct sql_tokens *tokens, size_t at)
{
    unsigned char first = at < tokens->list.count ? *tokens->list.items[at].text.data : ' ';
    return isalpha(first) || first >= 0x80 || strchr("_`\"", first);
}

/* The column in "table.column = @name" or "@name = table.column", where that is a whole condition. step is -1 or 1. */
static struct slice column_beside(const struct sql_tokens *tokens, size_t at, int step)
{
    static const char *const before[] = {"where", "and", "or", "on", "having", "when", "(", NULL};
    static const char *const after[] = {"and",  "or",    ")",      "then",   "group",     "order", "limit", "having",
                                        "join", "inner", "left",   "right",  "cross",     "where", "union", "except",
                                        "full", "fetch", "offset", "window", "intersect", NULL};
    size_t near = at + step + step, far = near;
    if (!sql_token_is(tokens, at + step, "=") || !is_name(tokens, near))
        return (struct slice){0};
    while (sql_token_is(tokens, far + step, ".") && is_name(tokens, far + step + step))
        far += step + step;
    size_t last = MAX(at, far);
    if (!is_one_of(tokens, MIN(at, far) - 1, before) ||
        (last + 1 < tokens->list.count && !is_one_of(tokens, last + 1, after)))
        return (struct slice){0};
    const char *start = tokens->list.items[MIN(near, far)].text.data;
    return (struct slice){start, end_of(&tokens->list.items[MAX(near, far)]) - start};
}

static void note_match(const struct sql_tokens *tokens, size_t at, struct sql_use *use)
{
    static const char *const bounds[] = {"<", ">", "between", "limit", "offset", "interval", NULL};
    use->column = column_beside(tokens, at, -1);
    if (!use->column.length)
        use->column = column_beside(tokens, at, 1);
    size_t before = at - 1 - sql_token_is(tokens, at - 1, "=");
    /* <>, <=> and PostgreSQL's @> do compare for equality. */
    bool is_arrow =
        sql_token_is(tokens, before, ">") && is_one_of(tokens, before - 1, (const char *[]){"<", "=", "@", NULL});
    bool is_second = is_one_of(tokens, at - 1, (const char *[]){",", "and", NULL}) &&
                     is_one_of(tokens, at - 3, (const char *[]){"limit", "between", NULL});
    bool is_bound = (is_one_of(tokens, before, bounds) && !is_arrow) || is_second;
    use->match = use->column.length                       ? SQL_MATCHES_COLUMN
                 : is_bound || use->role == SQL_NULL_TEST ? SQL_MATCHES_NOTHING
                                                          : SQL_MATCHES_OTHER;
}

static struct error *check_token(struct arena *arena, const struct sql_tokens *tokens, size_t at)
{
    struct slice text = tokens->list.items[at].text;
    if (sql_token_is(tokens, at, ";"))
        return error_new(arena, ERROR_INVALID, "a function is one read-only statement; take out what follows \";\"");
    if (tokens->list.items[at].kind == TOKEN_NATIVE_PLACEHOLDER)
        return error_new(arena, ERROR_INVALID, "write a parameter as @name, not as %.*s", (int)text.length, text.data);
    return NULL;
}

static struct error *cut(struct arena *arena, const struct sql_tokens *tokens, const char *from, const json *declared,
                         struct sql_query *query)
{
    struct error *errors = NULL;
    for (size_t at = 0; at < tokens->list.count; at++) {
        const struct sql_token *token = &tokens->list.items[at];
        struct error *error = check_token(arena, tokens, at);
        if (error)
            return error;
        if (token->kind != TOKEN_PARAMETER)
            continue;
        struct sql_use use = {.role = role_at(tokens, at)};
        note_match(tokens, at, &use);
        size_t words_before = use.role == SQL_NOT_IN ? 3 : use.role == SQL_IN ? 2 : 0;
        use.text_before = (struct slice){from, (token - words_before)->text.data - from};
        from = end_of(words_before ? token + 1 : token);
        error_append(&errors, note_parameter(arena, query, token, declared, &use.parameter));
        LIST_PUSH(arena, query->uses, use);
    }
    query->tail = (struct slice){from, end_of(&tokens->list.items[tokens->list.count - 1]) - from};
    return errors;
}

struct error *sql_query_compile(struct arena *arena, enum sql_dialect dialect, const char *sql, const json *declared,
                                struct sql_query *out)
{
    /* A MySQL session has no way to give up its role's FILE privilege. */
    if (dialect == SQL_MYSQL && sql_find_name(sql, sql, "load_file"))
        return error_new(arena, ERROR_INVALID, "a query may not read the database server's files; take out LOAD_FILE");
    const char *own = slice_copy(arena, slice_without_bom(slice_of(sql)));
    struct arena *scratch = arena_new();
    struct sql_tokens tokens = {0};
    struct error *errors = error_copy(arena, sql_tokenize(scratch, dialect, own, declared, &tokens));
    while (sql_token_is(&tokens, tokens.list.count - 1, ";"))
        tokens.list.count--;
    out->starts_as_select =
        sql_token_is(&tokens, 0, "select") || sql_token_is(&tokens, 0, "with") || sql_token_is(&tokens, 0, "(");
    if (!errors)
        errors = tokens.list.count ? cut(arena, &tokens, own, declared, out)
                                   : error_new(arena, ERROR_INVALID, "the query is empty; write a SELECT");
    arena_free(scratch);
    return errors;
}

bool sql_use_is_list(const struct sql_query *query, const struct sql_use *use, const json *values)
{
    const struct sql_parameter *parameter = &query->parameters.items[use->parameter];
    const json *value = json_get(values, parameter->name);
    return (use->role == SQL_IN || use->role == SQL_NOT_IN) &&
           (json_is_nothing(value) ? parameter->type == SQL_ARRAY : json_is_array(value));
}

void sql_use_write(struct buffer *sql, const struct sql_use *use, const char *placeholders)
{
    buffer_add(sql, use->text_before);
    if (use->role == SQL_IN || use->role == SQL_NOT_IN)
        buffer_format(sql, "%sIN (%s)", use->role == SQL_NOT_IN ? "NOT " : "", placeholders);
    else
        buffer_format(sql, " %s", placeholders);
}

const char *sql_use_join(struct arena *arena, const struct sql_use *use, const char *placeholder, const char *condition)
{
    bool is_column_first = use->column.data < use->text_before.data + use->text_before.length;
    return text_format(arena, "%s AND %s", is_column_first ? placeholder : condition,
                       is_column_first ? condition : placeholder);
}

const char *sql_value_text(struct arena *arena, const json *value)
{
    enum { EXACT_DOUBLE_BITS = 53 };
    const int64_t integer = json_integer(value), exact = 1LL << EXACT_DOUBLE_BITS;
    if (json_is_integer(value) && integer > -exact && integer < exact)
        value = json_new_integer(arena, integer);
    return json_is_nothing(value) ? NULL : json_is_string(value) ? json_text(value) : json_print(arena, value).data;
}
