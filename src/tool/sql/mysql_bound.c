#include "tool/sql/mysql_bound.h"

#include "tool/sql/bound.h"
#include "tool/sql/mysql_link.h"

#include <float.h>
#include <mysqld_error.h>
#include <string.h>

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

static struct error *refuse(struct sql_session *session, const struct sql_parameter *parameter)
{
    return sql_error_rejected(
        session,
        text_format(session->arena, "@%s is compared with numbers, and its value is not one", parameter->name));
}

/* A number goes as text, so that customer 7 is not also "007". Replaces the value where it must be a number. */
static struct error *settle(struct sql_session *session, const struct sql_query *query,
                            const struct sql_parameter *parameter, json *value)
{
    struct arena *arena = session->arena;
    if (!json_is_string(value) && !json_is_number(value))
        return NULL;
    enum sql_spelling spelling = sql_spelling_of(parameter, value);
    bool is_odd = sql_has_odd_number(query, parameter, value);
    const char *text = sql_value_text(arena, value);
    json_replace(value, json_new_text(arena, text));
    /* As text, a short number is exact beside either type. A long one may be compared as a double. */
    if (spelling == SQL_PLAIN_NUMBER ? strlen(text) <= DBL_DIG : spelling == SQL_ODD_NUMBER && !is_odd)
        return NULL;
    bool is_numeric = is_odd; /* MySQL cannot be asked */
    struct error *error =
        mariadb_connection(mysql_link_use(session)) ? ask_if_numeric(session, query, parameter, &is_numeric) : NULL;
    if (error || !is_numeric)
        return error;
    if (spelling != SQL_PLAIN_NUMBER)
        return is_odd ? sql_error_rejected(session, sql_odd_number_reason(arena, parameter))
                      : refuse(session, parameter);
    json_replace(value, json_parse_or_null(arena, slice_of(text + (*text == '+'))));
    return NULL;
}

static bool is_only_a_list(const struct sql_query *query, const struct sql_parameter *parameter)
{
    LIST_EACH (use, query->uses)
        if (&query->parameters.items[use->parameter] == parameter && use->role == SQL_VALUE)
            return false;
    return true;
}

struct error *mysql_settle_bound(struct sql_session *session, const struct sql_query *query, const json **values)
{
    json *settled = json_clone(session->arena, *values);
    *values = settled;
    struct error *error = NULL;
    LIST_EACH (parameter, query->parameters) {
        json *value = parameter->is_bound ? json_get(settled, parameter->name) : NULL;
        error = error ? error : settle(session, query, parameter, value);
        JSON_EACH (item, json_is_array(value) && is_only_a_list(query, parameter) ? value : NULL)
            error = error ? error : settle(session, query, parameter, item.value);
    }
    return error;
}

const char *mysql_exact_placeholder(struct sql_session *session)
{
    enum { FIRST_WITHOUT_PADDING = 80017 };
    MYSQL *client = mysql_link_use(session);
    if (mariadb_connection(client))
        return "(CONVERT(? USING utf8mb4) COLLATE utf8mb4_nopad_bin)";
    return mysql_get_server_version(client) >= FIRST_WITHOUT_PADDING
               ? "(CONVERT(? USING utf8mb4) COLLATE utf8mb4_0900_bin)"
               : "CAST(? AS BINARY)";
}
