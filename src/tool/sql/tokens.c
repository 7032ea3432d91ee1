/* Each end_of function gives the first byte after what starts at its argument, or NULL if that is never closed. */
#include "tool/sql/tokens.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool starts_name(char byte)
{
    return isalpha((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static const char *end_of_name(const char *at, bool takes_dollars)
{
    while (starts_name(*at) || isdigit((unsigned char)*at) || (takes_dollars && *at == '$'))
        at++;
    return at;
}

static const char *end_of_quoted(const char *at, bool has_escapes)
{
    for (char quote = *at++; *at; at++) {
        if ((has_escapes && *at == '\\' && at[1]) || (*at == quote && at[1] == quote))
            at++;
        else if (*at == quote)
            return at + 1;
    }
    return NULL;
}

static const char *end_of_block_comment(const char *at, bool nests)
{
    for (size_t depth = 0; *at; at++) {
        if (at[0] == '/' && at[1] == '*' && (nests || !depth)) {
            depth++;
            at++;
        } else if (at[0] == '*' && at[1] == '/') {
            at++;
            if (!--depth)
                return at + 1;
        }
    }
    return NULL;
}

/* Gives at itself where there is neither a space nor a comment. */
static const char *end_of_blank(const char *at, enum sql_dialect dialect)
{
    bool is_mysql = dialect == SQL_MYSQL;
    if ((is_mysql && *at == '#') || (at[0] == '-' && at[1] == '-' && (!is_mysql || (unsigned char)at[2] <= ' ')))
        return at + strcspn(at, is_mysql ? "\n" : "\r\n");
    /* MySQL runs what stands in these. */
    if (is_mysql && (text_starts_with(at, "/*!") || text_starts_with(at, "/*M!")))
        return at;
    return at[0] == '/' && at[1] == '*' ? end_of_block_comment(at, !is_mysql) : at + !!isspace((unsigned char)*at);
}

/* $$…$$ or $tag$…$tag$ */
static const char *end_of_dollar_quoted(const char *at)
{
    const char *tag_end = end_of_name(at + 1, false);
    if (*tag_end != '$')
        return tag_end;
    size_t tag_length = tag_end + 1 - at;
    for (const char *close = tag_end + 1; (close = strchr(close, '$')); close++)
        if (strncmp(close, at, tag_length) == 0)
            return close + tag_length;
    return NULL;
}

static const char *end_of_postgres_token(const char *at, const json *declared, struct sql_token *token)
{
    if (*at == '\'' || *at == '"')
        return end_of_quoted(at, false);
    if (tolower((unsigned char)*at) == 'e' && at[1] == '\'')
        return end_of_quoted(at + 1, true);
    if (*at == '$' && isdigit((unsigned char)at[1])) {
        token->kind = TOKEN_NATIVE_PLACEHOLDER;
        return end_of_name(at + 1, false);
    }
    if (*at == '$')
        return end_of_dollar_quoted(at);
    if ((*at == '<' || *at == '^') && at[1] == '@')
        return json_get_slice(declared, (struct slice){at + 2, end_of_name(at + 2, false) - at - 2}) ? at + 1 : at + 2;
    return starts_name(*at) ? end_of_name(at, true) : at + 1;
}

static const char *end_of_mysql_token(const char *at, struct sql_token *token)
{
    if (*at == '\'' || *at == '"' || *at == '`')
        return end_of_quoted(at, *at != '`');
    if (*at == '?')
        token->kind = TOKEN_NATIVE_PLACEHOLDER;
    return starts_name(*at) ? end_of_name(at, true) : at + 1;
}

static const char *end_of_token(const char *at, enum sql_dialect dialect, const json *declared, struct sql_token *token)
{
    if (at[0] == '@' && at[1] == '@')
        return at + 2;
    if (at[0] == '@' && starts_name(at[1])) {
        token->kind = TOKEN_PARAMETER;
        return end_of_name(at + 1, false);
    }
    return dialect == SQL_MYSQL ? end_of_mysql_token(at, token) : end_of_postgres_token(at, declared, token);
}

struct error *sql_tokenize(struct arena *arena, enum sql_dialect dialect, const char *sql, const json *declared,
                           struct sql_tokens *out)
{
    for (const char *at = sql, *end; *at; at = end) {
        struct sql_token token = {0};
        bool is_blank = (end = end_of_blank(at, dialect)) != at;
        if (!is_blank)
            end = end_of_token(at, dialect, declared, &token);
        if (!end)
            return error_new(arena, ERROR_INVALID, "this %s is never closed: %s", is_blank ? "comment" : "quote",
                             text_excerpt(arena, slice_of(at), 40));
        token.text = (struct slice){at, end - at};
        if (!is_blank)
            LIST_PUSH(arena, out->list, token);
    }
    return NULL;
}

bool sql_token_is(const struct sql_tokens *tokens, size_t index, const char *text)
{
    return index < tokens->list.count && tokens->list.items[index].text.length == strlen(text) &&
           strncasecmp(tokens->list.items[index].text.data, text, strlen(text)) == 0;
}

const char *sql_find_name(const char *sql, const char *from, const char *name)
{
    for (const char *at = from; (at = strcasestr(at, name)); at++) {
        unsigned char before = at == sql ? ' ' : at[-1], after = at[strlen(name)];
        if (!isalpha(before) && before != '_' && !isalnum(after) && after != '_')
            return at;
    }
    return NULL;
}
