#include "tool/sql/mysql_bound.h"

#include "tool/sql/mysql_link.h"

#include <float.h>
#include <mysqld_error.h>
#include <string.h>

/* Digits, with an optional sign and fraction. */
static bool is_plain_number(const char *text)
{
    static const char digits[] = "0123456789";
    text += *text == '+' || *text == '-';
    const char *end = text + strspn(text, digits);
    return end > text && !(*end == '.' ? end[1 + strspn(end + 1, digits)] : *end);
}

static bool names_number_type(const char *message)
{
    return strstr(message, "int") || strstr(message, "decimal") || strstr(message, "double") ||
           strstr(message, "float");
}

/*
 * MariaDB neither tells a parameter's type nor always warns when it misreads one, as in the index of a DECIMAL. But it
 * refuses to prepare a comparison of INET6 with a number, and accepts one with text.
 */
static struct error *ask_if_numeric(struct sql_session *session, const struct sql_query *query,
                                    const struct sql_parameter *parameter, bool *is_numeric)
{
    struct buffer sql = {.arena = session->arena};
    LIST_EACH (use, query->uses)
        sql_use_write(&sql, use, &query->parameters.items[use->parameter] == parameter ? "CAST(NULL AS INET6)" : "?");
    buffer_add(&sql, query->tail);
    MYSQL_STMT *statement = mysql_stmt_init(mysql_link_use(session));
    struct error *error =
        mysql_stmt_prepare(statement, buffer_text(&sql), sql.length) ? mysql_link_error(session, statement) : NULL;
    *is_numeric = mysql_stmt_errno(statement) == ER_ILLEGAL_PARAMETER_DATA_TYPES2_FOR_OPERATION &&
                  names_number_type(mysql_stmt_error(statement));
    mysql_stmt_close(statement);
    return error && error->code != ERROR_TOOL_FAILED ? error : NULL;
}

static struct error *settle(struct sql_session *session, const struct sql_query *query,
                            const struct sql_parameter *parameter, json *values)
{
    struct arena *arena = session->arena;
    const char *text = sql_value_text(arena, json_get(values, parameter->name));
    json_set_text(arena, values, parameter->name, text);
    /* As text, a short number is exact beside either type. A long one may be compared as a double. */
    if ((is_plain_number(text) && strlen(text) <= DBL_DIG) || !mariadb_connection(mysql_link_use(session)))
        return NULL;
    bool is_numeric;
    struct error *error = ask_if_numeric(session, query, parameter, &is_numeric);
    if (error || !is_numeric)
        return error;
    const json *number = is_plain_number(text) ? json_parse_or_null(arena, slice_of(text + (*text == '+'))) : NULL;
    if (!number)
        return sql_error_rejected(
            session, text_format(arena, "@%s is compared with numbers, and its value is not one", parameter->name));
    json_set(arena, values, parameter->name, number);
    return NULL;
}

struct error *mysql_settle_bound(struct sql_session *session, const struct sql_query *query, const json **values)
{
    json *settled = json_copy(session->arena, *values);
    *values = settled;
    struct error *error = NULL;
    LIST_EACH (parameter, query->parameters) {
        const json *value = json_get(settled, parameter->name);
        if (!error && parameter->is_bound && (json_is_string(value) || json_is_number(value)))
            error = settle(session, query, parameter, settled);
    }
    return error;
}
