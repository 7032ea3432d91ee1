/* Named queries on PostgreSQL. Statements are unnamed, so a pooler or a change of the schema cannot break them. */
#include "tool/sql/bound.h"
#include "tool/sql/postgres_link.h"
#include "tool/sql/superuser.h"

#include <stdlib.h>

static const struct postgres_type *known_type(const struct postgres_link *link, Oid oid)
{
    LIST_EACH (known, link->types)
        if (known->oid == oid)
            return &known->type;
    return NULL;
}

/* As a subquery only a SELECT can stand, and no WITH that writes. The server also plans for the limit. */
static struct postgres_statement limited(struct arena *arena, struct postgres_statement statement, size_t max_rows)
{
    statement.sql = text_format(arena, "SELECT * FROM (%s) AS query LIMIT %zu", statement.sql, max_rows);
    return statement;
}

struct description {
    struct postgres_statement *statement;
    struct buffer unknown_types; /* "16401,1007" */
};

static bool note_description(struct sql_session *session, void *data, const PGresult *result)
{
    struct description *description = data;
    for (int i = 0; i < PQnparams(result) && i < description->statement->count; i++)
        postgres_adapt(session->arena, description->statement, i, PQparamtype(result, i));
    for (int i = 0; i < PQnfields(result); i++)
        if (!postgres_type_is_plain(PQftype(result, i)) && !known_type(session->connection, PQftype(result, i)))
            buffer_join(&description->unknown_types, ",", text_format(session->arena, "%u", PQftype(result, i)));
    return true;
}

static bool note_type(struct sql_session *session, [[maybe_unused]] void *user, const PGresult *row)
{
    struct postgres_link *link = session->connection;
    if (PQntuples(row) && PQnfields(row) == 3)
        LIST_PUSH(link->arena, link->types,
                  (struct postgres_known_type){strtoul(PQgetvalue(row, 0, 0), NULL, 10),
                                               {strtoul(PQgetvalue(row, 0, 1), NULL, 10), *PQgetvalue(row, 0, 2)}});
    return true;
}

static struct error *learn_types(struct sql_session *session, const char *oids)
{
    struct postgres_statement statement = {
        .sql = "SELECT wanted, coalesce(nullif(item.typbasetype, 0), item.oid, wanted), item.typdelim"
               " FROM unnest($1::oid[]) AS wanted LEFT JOIN pg_catalog.pg_type AS item ON item.typarray = wanted",
        .count = 1,
        .values = (const char *[]){text_format(session->arena, "{%s}", oids)}};
    return postgres_exchange(session, &(struct postgres_exchange){&statement, .on_result = note_type});
}

static bool ignore_result([[maybe_unused]] struct sql_session *session, [[maybe_unused]] void *user,
                          [[maybe_unused]] const PGresult *result)
{
    return true;
}

/* What the server says of the owner's own text is clearer than what it says of the subquery. */
static struct error *explain_refusal(struct sql_session *session, const struct postgres_statement *bare)
{
    struct error *error = postgres_exchange(session, &(struct postgres_exchange){bare, true, ignore_result});
    return error ? error : sql_error_not_a_query(session);
}

/* Prepares the statement, adapts its values, and learns which of its columns are arrays. */
static struct error *describe(struct sql_session *session, struct postgres_statement *bare)
{
    const struct postgres_link *link = session->connection;
    const char *escape = link->is_superuser ? superuser_find_escape(bare->sql) : NULL;
    if (escape)
        return error_new(
            session->arena, ERROR_TOOL_FAILED,
            "a superuser's query may not use %s, which could lift its limits; log in as a role that may only SELECT",
            escape);
    struct postgres_statement statement = limited(session->arena, *bare, 0);
    struct description description = {bare, {.arena = session->arena}};
    struct postgres_exchange exchange = {&statement, true, note_description, &description};
    struct error *error = postgres_exchange(session, &exchange);
    if (text_equal(exchange.state, "42601") || text_equal(exchange.state, "0A000"))
        return explain_refusal(session, bare);
    if (bare->misread)
        return sql_error_rejected(session, sql_odd_number_reason(session->arena, bare->misread));
    return error || !description.unknown_types.length ? error
                                                      : learn_types(session, buffer_text(&description.unknown_types));
}

struct reading {
    struct table *table;
    struct postgres_type *types; /* of the columns; NULL before the first result */
    bool met_unknown_type;
};

static bool read_columns(const struct sql_session *session, struct reading *reading, const PGresult *result)
{
    reading->types = ARENA_ARRAY(session->arena, struct postgres_type, PQnfields(result));
    for (int i = 0; i < PQnfields(result); i++) {
        const struct postgres_type *known = known_type(session->connection, PQftype(result, i));
        reading->types[i] = known ? *known : (struct postgres_type){PQftype(result, i)};
        reading->met_unknown_type |= !known && !postgres_type_is_plain(PQftype(result, i));
    }
    for (int i = 0; i < PQnfields(result) && !reading->met_unknown_type; i++)
        table_add_column(reading->table, PQfname(result, i));
    return !reading->met_unknown_type;
}

static bool read_row(struct sql_session *session, void *data, const PGresult *result)
{
    struct reading *reading = data;
    struct arena *arena = session->arena;
    if (!reading->types && !read_columns(session, reading, result))
        return false;
    if (!PQntuples(result))
        return true;
    json *row = json_new_array(arena);
    for (int i = 0; i < PQnfields(result); i++)
        json_push(arena, row,
                  PQgetisnull(result, 0, i)
                      ? json_new_null(arena)
                      : postgres_read_value(arena, reading->types[i],
                                            (struct slice){PQgetvalue(result, 0, i), PQgetlength(result, 0, i)}));
    return table_add_row(reading->table, row);
}

static struct error *postgres_run(struct sql_session *session, const struct sql_query *query, const json *values,
                                  struct table *table)
{
    struct postgres_link *link = session->connection;
    struct postgres_statement statement = postgres_bind(session->arena, query, values);
    if (!link->knows_types_of[query->index] || statement.needs_describing) {
        struct error *error = describe(session, &statement);
        if (error || !session->connection)
            return error ? error : sql_error_lost(session, "it was closed");
        link->knows_types_of[query->index] = true;
    }
    struct reading reading = {table};
    statement = limited(session->arena, statement, table->max_rows + 1);
    struct error *error =
        postgres_exchange(session, &(struct postgres_exchange){&statement, false, read_row, &reading});
    if (error || !reading.met_unknown_type)
        return error;
    /* The query is tried again, on a connection that knows nothing yet. */
    sql_session_close(session);
    return sql_error_lost(session, "the type of a column has changed");
}

static struct error *postgres_check(struct sql_session *session, const struct sql_query *query)
{
    struct postgres_statement statement = postgres_bind(session->arena, query, NULL);
    struct error *error = describe(session, &statement);
    if (error)
        return error;
    /* Privileges and locking clauses are checked only when a query starts. Other errors may be due to the NULLs. */
    statement = limited(session->arena, statement, 0);
    struct postgres_exchange exchange = {&statement, .on_result = ignore_result};
    error = postgres_exchange(session, &exchange);
    return !*exchange.state || text_equal(exchange.state, "42501") || text_equal(exchange.state, "25006") ? error
                                                                                                          : NULL;
}

static bool note_can_write([[maybe_unused]] struct sql_session *session, void *can_write, const PGresult *row)
{
    *(bool *)can_write |= PQntuples(row) && text_equal(PQgetvalue(row, 0, 0), "t");
    return true;
}

static struct error *postgres_report_role(struct sql_session *session, struct sql_role_report *out)
{
    static const struct postgres_statement statement = {
        "SELECT rolsuper OR EXISTS (SELECT FROM pg_catalog.pg_class WHERE relkind IN ('r', 'p', 'v', 'f')"
        " AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)"
        " AND (has_table_privilege(session_user, oid, 'DELETE, TRUNCATE')"
        " OR has_any_column_privilege(session_user, oid, 'INSERT, UPDATE')))"
        " FROM pg_catalog.pg_roles WHERE rolname = session_user"};
    PGconn *client = ((struct postgres_link *)session->connection)->client;
    out->server =
        text_format(session->arena, "PostgreSQL %s", slice_of(PQparameterStatus(client, "server_version")).data);
    out->uses_tls = PQsslInUse(client);
    return postgres_exchange(session, &(struct postgres_exchange){&statement, false, note_can_write, &out->can_write});
}

const struct sql_driver postgres_driver = {
    .name = "postgres",
    .dialect = SQL_POSTGRES,
    .default_port = 5432,
    .connect = postgres_connect,
    .close = postgres_close,
    .run = postgres_run,
    .check = postgres_check,
    .report_role = postgres_report_role,
};
