/* Named queries on MySQL and MariaDB. */
#include "tool/sql/mysql_bound.h"
#include "tool/sql/mysql_link.h"
#include "tool/sql/mysql_values.h"
#include "tool/sql/times.h"

#include <ctype.h>
#include <mysqld_error.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Reading this much that nobody wants is cheaper than stopping the query. */
enum { MAX_DISCARDED_BYTES = 1024 * 1024, INSTANTS_AT_ONCE = 500 };

struct execution {
    struct sql_session *session;
    struct mysql_statement bound;
    MYSQL_STMT *statement;
    struct mysql_reader reader;
    bool was_killed;
};

/*
 * No read-only mode refuses SELECT … INTO OUTFILE, which has no columns; nor ANALYZE TABLE, nor MariaDB's SET
 * STATEMENT, which can turn that mode off.
 */
static struct error *prepare(struct execution *execution, const struct sql_query *query)
{
    struct sql_session *session = execution->session;
    MYSQL_STMT *statement = execution->statement = mysql_stmt_init(mysql_link_use(session));
    if (mysql_stmt_prepare(statement, execution->bound.sql, strlen(execution->bound.sql)))
        return mysql_link_error(session, statement);
    if (!mysql_stmt_field_count(statement) || !query->starts_as_select)
        return sql_error_not_a_query(session);
    if (mysql_stmt_param_count(statement) != execution->bound.parameters.count)
        return sql_error_rejected(session, "it takes a parameter for a string or a comment; see its sql_mode");
    return NULL;
}

static size_t row_bytes(const struct mysql_reader *reader)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < reader->count; i++)
        bytes += sizeof(int32_t) + reader->columns[i].length_value;
    return bytes;
}

/* sql_select_limit ends most queries one row past the cap, but not one with a LIMIT of its own. */
static struct error *read_rows(struct execution *execution, struct table *table)
{
    size_t discarded_bytes = 0;
    int status;
    while ((status = mysql_stmt_fetch(execution->statement)) == 0 || status == MYSQL_DATA_TRUNCATED) {
        if (!table->is_truncated) {
            table_add_row(table, mysql_reader_row(&execution->reader));
        } else if (!execution->was_killed && (discarded_bytes += row_bytes(&execution->reader)) > MAX_DISCARDED_BYTES) {
            mysql_link_kill_query(execution->session);
            execution->was_killed = true;
        }
    }
    bool has_ended = status == MYSQL_NO_DATA ||
                     (execution->was_killed && mysql_errno(mysql_link_use(execution->session)) == ER_QUERY_INTERRUPTED);
    return has_ended ? NULL : mysql_link_error(execution->session, execution->statement);
}

/* A column without AS is named by its whole expression, and the model must not see the strings of the SQL. */
static const char *column_name(const struct execution *execution, const char *name, unsigned index)
{
    struct arena *arena = execution->session->arena;
    bool is_alias = !strpbrk(name, "'\"?");
    for (const char *quote = "`\"'"; *quote && !is_alias; quote++)
        is_alias = strstr(execution->bound.sql, text_format(arena, "%c%s%c", *quote, name, *quote));
    return is_alias ? name : text_format(arena, "column%u", index + 1);
}

static struct error *execute(struct execution *execution, struct table *table)
{
    MYSQL_STMT *statement = execution->statement;
    if ((execution->bound.parameters.count && mysql_stmt_bind_param(statement, execution->bound.parameters.items)) ||
        mysql_stmt_execute(statement))
        return mysql_link_error(execution->session, statement);
    const MYSQL_FIELD *fields = mariadb_stmt_fetch_fields(statement);
    execution->reader = mysql_reader_begin(execution->session->arena, statement, fields);
    for (unsigned i = 0; i < execution->reader.count; i++)
        table_add_column(table, column_name(execution, fields[i].name, i));
    return read_rows(execution, table);
}

/* The server shortens a long value, and may escape or replace what is not plain ASCII. */
static bool is_quotation_of(const char *quoted, const char *value)
{
    enum { COMPARED_BYTES = 32 };
    for (size_t i = 0; i < COMPARED_BYTES; i++) {
        if (!value[i])
            return quoted[i] == '\'';
        if (!isprint((unsigned char)value[i]))
            return quoted[i] == '\\' || quoted[i] == '?' || !isprint((unsigned char)quoted[i]);
        if (quoted[i] != value[i])
            return false;
    }
    return true;
}

static bool quotes_a_parameter(const struct execution *execution, const char *warning)
{
    const char *quote = strchr(warning, '\'');
    LIST_EACH (parameter, execution->bound.parameters)
        if (quote && parameter->buffer_type == MYSQL_TYPE_STRING && is_quotation_of(quote + 1, parameter->buffer))
            return true;
    return false;
}

/* MySQL reads the text "7abc" as the number 7, and only warns. That would give customer 7abc the rows of customer 7. */
static struct error *refuse_misread_values(const struct execution *execution)
{
    MYSQL_RES *warnings;
    struct error *error = mysql_link_execute(execution->session, "SHOW WARNINGS LIMIT 1024", &warnings);
    for (MYSQL_ROW row; !error && mysql_num_fields(warnings) == 3 && (row = mysql_fetch_row(warnings));) {
        int64_t code = 0;
        text_to_integer(row[1], &code);
        if (code == ER_CUT_VALUE_GROUP_CONCAT ||
            (code == ER_TRUNCATED_WRONG_VALUE && row[2] && quotes_a_parameter(execution, row[2])))
            error = sql_error_rejected(execution->session, row[2]);
    }
    return error;
}

/* The session keeps the server's zone, in which NOW() agrees with DATETIME columns. Only the server knows its rules. */
static struct error *convert_to_utc(struct sql_session *session, const struct mysql_instant *instants, size_t count)
{
    enum { WHOLE_SECONDS = sizeof "2026-12-31T09:30:00" - 1 };
    struct arena *arena = session->arena;
    struct buffer sql = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        const char *seconds = text_format(arena, "UNIX_TIMESTAMP('%.*s')", WHOLE_SECONDS, instants[i].text);
        buffer_format(&sql,
                      "%s IF(FROM_UNIXTIME(%s) IN (FROM_UNIXTIME(%s - 3600), FROM_UNIXTIME(%s + 3600)), -1, %s) t",
                      i ? "," : "SELECT", seconds, seconds, seconds, seconds);
    }
    MYSQL_RES *result;
    struct error *error = mysql_link_execute(session, buffer_text(&sql), &result);
    MYSQL_ROW row = error || mysql_num_fields(result) != count ? NULL : mysql_fetch_row(result);
    for (size_t i = 0; !error && i < count; i++) {
        if (!row || !row[i])
            return sql_error_rejected(session, "it cannot convert a TIMESTAMP to UTC");
        char *text = instants[i].text;
        if (*row[i] == '-') /* in the hour that occurs twice, only the local time is known */
            json_replace(instants[i].cell,
                         json_new_text(arena, slice_copy(arena, (struct slice){text, strlen(text) - 1})));
        else
            memcpy(text, sql_seconds_to_iso(arena, strtoll(row[i], NULL, 10)), WHOLE_SECONDS);
    }
    return error;
}

static struct error *finish_result(const struct execution *execution)
{
    const struct mysql_reader *reader = &execution->reader;
    /* The connector does not count the warnings of rows that are fetched one by one. */
    struct error *error = refuse_misread_values(execution);
    for (size_t i = 0; !error && i < reader->instants.count; i += INSTANTS_AT_ONCE)
        error = convert_to_utc(execution->session, reader->instants.items + i,
                               MIN(reader->instants.count - i, INSTANTS_AT_ONCE));
    return error;
}

static void clean_up(struct execution *execution, const struct error *error)
{
    struct sql_session *session = execution->session;
    bool is_clean = !execution->was_killed && (!error || error->code == ERROR_TOOL_FAILED);
    if (error && (session->has_given_up || error->code == ERROR_BAD_REPLY))
        mysql_link_kill_query(session);
    /* Closing the connection first spares the statement from reading its remaining rows. */
    if (!is_clean)
        sql_session_close(session);
    if (execution->statement)
        mysql_stmt_close(execution->statement);
    if (is_clean && mysql_link_execute(session, "ROLLBACK", NULL))
        sql_session_close(session);
}

/* Without a table, the query is only prepared. */
static struct error *mysql_run(struct sql_session *session, const struct sql_query *query, const json *values,
                               struct table *table)
{
    const char *exact = mysql_exact_placeholder(session);
    struct error *error = mysql_link_execute(session, "START TRANSACTION READ ONLY", NULL);
    if (!error && values)
        error = mysql_settle_bound(session, query, &values);
    struct execution execution = {session, mysql_statement_bind(session->arena, query, values, exact)};
    if (!error && !(error = prepare(&execution, query)) && table && !(error = execute(&execution, table)))
        error = finish_result(&execution);
    clean_up(&execution, error);
    return error;
}

static struct error *mysql_check(struct sql_session *session, const struct sql_query *query)
{
    return mysql_run(session, query, NULL, NULL);
}

/* Of a line such as "GRANT SELECT, INSERT ON `shop`.* TO …". */
static bool grants_writing(const char *grant)
{
    static const char *const writing[] = {" ALL",    " INSERT", " UPDATE", " DELETE", " DROP",
                                          " CREATE", " ALTER",  " FILE",   " SUPER"};
    const char *end = text_starts_with(grant, "GRANT") ? strstr(grant, " ON ") : NULL;
    for (size_t i = 0; end && i < COUNT_OF(writing); i++)
        if (memmem(grant, end - grant, writing[i], strlen(writing[i])))
            return true;
    return false;
}

static struct error *mysql_report_role(struct sql_session *session, struct sql_role_report *out)
{
    MYSQL *client = mysql_link_use(session);
    out->server = text_format(session->arena, "%s %s", mysql_get_server_name(client), mysql_get_server_info(client));
    out->uses_tls = mysql_get_ssl_cipher(client);
    MYSQL_RES *grants;
    struct error *error = mysql_link_execute(session, "SHOW GRANTS", &grants);
    for (MYSQL_ROW row; !error && (row = mysql_fetch_row(grants));)
        out->can_write |= grants_writing(row[0]);
    if (error)
        sql_session_close(session);
    return error;
}

const struct sql_driver mysql_driver = {
    .name = "mysql",
    .dialect = SQL_MYSQL,
    .default_port = 3306,
    .connect = mysql_link_connect,
    .close = mysql_link_close,
    .run = mysql_run,
    .check = mysql_check,
    .report_role = mysql_report_role,
};
