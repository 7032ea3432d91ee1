#include "store/drivers/postgres.h"

#include <string.h>

struct error *postgres_error(struct arena *arena, PGconn *client, const PGresult *result)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = state ? PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY) : PQerrorMessage(client);
    if (text_equal(state, "22021"))
        return error_new(arena, ERROR_INVALID, "text must be UTF-8, with no NUL character");
    if (text_equal(state, "54000"))
        return error_new(arena, ERROR_TOO_LARGE, "a value is too long for the store");
    return error_new(arena, ERROR_UNAVAILABLE, "the store failed: %.*s", (int)strcspn(message, "\n"), message);
}

static void ignore_notice([[maybe_unused]] void *user, [[maybe_unused]] const PGresult *notice)
{
}

/* libpq's own words would quote the URL, password and all. */
static struct error *check_url(struct arena *arena, const char *url)
{
    bool has_scheme = text_starts_with(url, "postgres://") || text_starts_with(url, "postgresql://");
    PQconninfoOption *options = has_scheme ? PQconninfoParse(url, NULL) : NULL;
    bool is_valid = options;
    /* Such a host or port is the end of a password that was not escaped. */
    for (const PQconninfoOption *option = options; option && option->keyword; option++)
        if (option->val && (text_equal(option->keyword, "host") || text_equal(option->keyword, "dbname")))
            is_valid &= !strchr(option->val, '@');
    PQconninfoFree(options);
    return is_valid ? NULL
                    : error_new(arena, ERROR_INVALID,
                                "the store must be a URL like postgres://USER:PASSWORD@HOST:5432/DATABASE, with any "
                                "@, /, ? or %% in the password written as %%40, %%2F, %%3F or %%25");
}

static struct error *set_up_session(struct arena *arena, PGconn *client, enum database_access access)
{
    /*
     * A statement's plan is kept, and one made while a table was small must not scan it when it has grown. A paused
     * process must not keep its locks. A commit must be on disk, whatever the server's default.
     */
    PGresult *result =
        PQexec(client,
               text_format(arena,
                           "SET enable_seqscan = off; SET jit = off; SET bytea_output = hex; SET statement_timeout = 0;"
                           "SET idle_in_transaction_session_timeout = '%s';"
                           "SELECT set_config('synchronous_commit', 'on', false) "
                           "WHERE current_setting('synchronous_commit') = 'off'; SELECT current_schema()",
                           access == DATABASE_READ ? "0" : "5s"));
    struct error *error = NULL;
    if (PQresultStatus(result) != PGRES_TUPLES_OK)
        error = postgres_error(arena, client, result);
    else if (PQgetisnull(result, 0, 0))
        error = error_new(arena, ERROR_INVALID, "the store's search_path names no schema that exists; create it first");
    else if (!text_equal(PQparameterStatus(client, "server_encoding"), "UTF8"))
        error = error_new(arena, ERROR_INVALID, "the store's database must be created with ENCODING 'UTF8'");
    PQclear(result);
    return error;
}

struct error *postgres_connect_store(struct arena *arena, const struct database_address *address,
                                     enum database_access access, PGconn **out)
{
    /* What stands before dbname is a default that the URL may change. Other nodes know this one by its name. */
    const char *const settings[][2] = {
        {"connect_timeout", "5"},      {"keepalives_idle", "5"},
        {"keepalives_interval", "2"},  {"tcp_user_timeout", "15000"},
        {"gssencmode", "disable"},     {"target_session_attrs", "read-write"},
        {"dbname", address->location}, {"application_name", text_format(arena, "beseda %s", address->node)},
        {"client_encoding", "UTF8"},
    };
    const char *names[COUNT_OF(settings) + 1] = {0}, *values[COUNT_OF(settings) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        names[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    struct error *error = check_url(arena, address->location);
    if (error)
        return error;
    PGconn *client = PQconnectdbParams(names, values, true);
    PQsetNoticeReceiver(client, ignore_notice, NULL);
    error =
        PQstatus(client) == CONNECTION_OK ? set_up_session(arena, client, access) : postgres_error(arena, client, NULL);
    if (error) {
        PQfinish(client);
        return error;
    }
    PQenterPipelineMode(client);
    *out = client;
    return NULL;
}
