#include "tool/sql/postgres_link.h"

#include <curl/curl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

/* Reading this much that nobody wants is cheaper than a new connection. */
enum { MAX_DISCARDED_BYTES = 1024 * 1024 };

static void add_option(struct buffer *options, const char *name, const char *value)
{
    buffer_format(options, "%s='", name);
    for (; *value; value++) {
        buffer_add_text(options, *value == '\'' || *value == '\\' ? "\\" : "");
        buffer_add_byte(options, *value);
    }
    buffer_add_text(options, "' ");
}

static const char *connection_options(struct arena *arena, const struct sql_database *database, const char *address)
{
    static const char *const modes[] = {
        [SQL_TLS_VERIFY] = "verify-full", [SQL_TLS_UNVERIFIED] = "require", [SQL_TLS_OFF] = "disable"};
    const char *authorities = database->ca_path ? database->ca_path : curl_version_info(CURLVERSION_NOW)->cainfo;
    struct buffer options = {.arena = arena};
    /* What is left unsaid, libpq takes from our own environment and home folder, credentials included. */
    buffer_format(&options,
                  "passfile=/nonexistent sslcert=/nonexistent sslcrl=/nonexistent gssencmode=disable options='' "
                  "target_session_attrs=any client_encoding=UTF8 application_name=beseda port=%u sslmode=%s ",
                  database->port, modes[database->tls]);
    add_option(&options, "sslrootcert", database->tls == SQL_TLS_VERIFY && authorities ? authorities : "/nonexistent");
    add_option(&options, "host", database->host);
    add_option(&options, "hostaddr", address);
    add_option(&options, "dbname", database->name);
    add_option(&options, "user", database->user);
    add_option(&options, "password", database->password);
    return buffer_text(&options);
}

/* Each setting lasts one transaction, so that behind a pooler it reaches no other client. Returns no row. */
static const char *transaction_settings(const struct postgres_link *link, const struct sql_database *database)
{
    struct buffer sql = {.arena = link->arena};
    buffer_format(&sql,
                  "SELECT WHERE ARRAY[set_config('statement_timeout', '%lld', true),"
                  " set_config('DateStyle', 'ISO', true), set_config('IntervalStyle', 'iso_8601', true),"
                  " set_config('bytea_output', 'hex', true), set_config('extra_float_digits', '3', true),"
                  " set_config('standard_conforming_strings', 'on', true)",
                  (long long)sql_server_timeout_ms(database));
    /*
     * A read-only transaction still lets a superuser read and write the server's files. In this role row security
     * applies, so a query that it would silently filter is made to fail.
     */
    if (link->is_superuser && PQserverVersion(link->client) >= 140000)
        buffer_add_text(&sql, ", set_config('search_path', replace(current_setting('search_path'), '\"$user\"',"
                              " quote_ident(session_user)), true), set_config('row_security', 'off', true),"
                              " set_config('role', 'pg_read_all_data', true)");
    buffer_add_text(&sql, "] IS NULL");
    return buffer_text(&sql);
}

static void ignore_notice([[maybe_unused]] void *user, [[maybe_unused]] const PGresult *notice)
{
}

/* Without libpq's repetition of the address, and its further lines of guesses. */
static struct error *connection_error(struct sql_session *session, PGconn *client, bool has_answered)
{
    const char *message = PQerrorMessage(client), *cause = strstr(message, " failed: ");
    message = cause ? cause + strlen(" failed: ") : message;
    message += text_starts_with(message, "FATAL:  ") ? strlen("FATAL:  ") : 0;
    return error_new(session->arena, has_answered ? ERROR_TOOL_FAILED : ERROR_NETWORK, "%.*s",
                     (int)strcspn(message, "\n"), message);
}

struct error *postgres_connect(struct sql_session *session, const char *address)
{
    PGconn *client = PQconnectStart(connection_options(session->arena, session->database, address));
    PQsetNoticeReceiver(client, ignore_notice, NULL);
    PostgresPollingStatusType step = PQstatus(client) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    bool has_answered = false;
    while (step != PGRES_POLLING_OK && step != PGRES_POLLING_FAILED &&
           sql_session_wait(session, PQsocket(client), step == PGRES_POLLING_READING ? POLLIN : POLLOUT)) {
        step = PQconnectPoll(client);
        has_answered |= step == PGRES_POLLING_READING;
    }
    if (step != PGRES_POLLING_OK || PQsetnonblocking(client, 1) || !PQenterPipelineMode(client)) {
        struct error *error = connection_error(session, client, has_answered);
        PQfinish(client);
        return error;
    }
    struct arena *arena = arena_new();
    struct postgres_link *link = session->connection = ARENA_NEW(arena, struct postgres_link);
    *link = (struct postgres_link){.arena = arena,
                                   .client = client,
                                   .is_superuser = text_equal(PQparameterStatus(client, "is_superuser"), "on"),
                                   .knows_types_of = ARENA_ARRAY(arena, bool, session->database->queries.count)};
    link->settings = transaction_settings(link, session->database);
    return NULL;
}

void postgres_close(struct sql_session *session)
{
    struct postgres_link *link = session->connection;
    PQfinish(link->client);
    arena_free(link->arena);
}

static void *send_cancel(void *request)
{
    char reason[256];
    PQcancel(request, reason, sizeof reason);
    PQfreeCancel(request);
    return NULL;
}

/* PQcancel has no time limit, so it runs on a thread that can be left behind. */
static void abandon(struct sql_session *session)
{
    PGcancel *request = PQgetCancel(((struct postgres_link *)session->connection)->client);
    pthread_t thread;
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += SQL_CANCEL_MS / 1000;
    if (!request || pthread_create(&thread, NULL, send_cancel, request))
        PQfreeCancel(request);
    else if (pthread_timedjoin_np(thread, NULL, &limit))
        pthread_detach(thread);
    sql_session_close(session);
}

/* What libpq has taken from the socket so far. */
static int64_t bytes_read(PGconn *client)
{
    struct tcp_info info = {0};
    int unread = 0;
    getsockopt(PQsocket(client), IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    ioctl(PQsocket(client), FIONREAD, &unread);
    return (int64_t)info.tcpi_bytes_received - unread;
}

/* Returns once PQgetResult would not block. */
static struct error *await_result(struct sql_session *session, PGconn *client)
{
    int64_t most_bytes = 0;
    for (unsigned reads = 0; PQisBusy(client); reads++) {
        /* libpq would hold a row of any size. Most results take one read, and are spared the counting. */
        if (reads == 1)
            most_bytes = bytes_read(client) + SQL_MAX_ROW_BYTES;
        else if (reads && bytes_read(client) > most_bytes)
            return sql_error_row_too_large(session);
        int unsent = PQflush(client);
        if (unsent < 0 || !sql_session_wait(session, PQsocket(client), POLLIN | (unsent ? POLLOUT : 0)) ||
            !PQconsumeInput(client))
            return sql_error_lost(session, PQerrorMessage(client));
    }
    return PQstatus(client) == CONNECTION_OK ? NULL : sql_error_lost(session, PQerrorMessage(client));
}

static struct error *server_error(struct sql_session *session, struct postgres_exchange *exchange,
                                  const PGresult *result)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE),
               *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT),
               *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!state || text_starts_with(state, "57P") ||
        text_equal(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED), "FATAL"))
        return sql_error_lost(session, message ? message : PQresultErrorMessage(result));
    snprintf(exchange->state, sizeof exchange->state, "%s", state);
    if (text_equal(state, "57014") || text_equal(state, "55P03"))
        return error_new(session->arena, ERROR_TIMEOUT, "timed out: %s", message);
    if (text_equal(state, "42P18"))
        hint = "Give it a type in the SQL, as in @name::text";
    return sql_error_rejected(session, hint ? text_format(session->arena, "%s. %s", message, hint) : message);
}

static bool send_plain(PGconn *client, const char *sql)
{
    return PQsendQueryParams(client, sql, 0, NULL, NULL, NULL, NULL, 0);
}

/* Returns the place of the wanted command among those sent, or 0 on failure. */
static unsigned send_transaction(const struct postgres_link *link, const struct postgres_exchange *exchange)
{
    PGconn *client = link->client;
    const struct postgres_statement *statement = exchange->statement;
    bool is_sent = send_plain(client, "BEGIN READ ONLY") && send_plain(client, link->settings);
    if (exchange->only_describes)
        is_sent = is_sent && PQsendPrepare(client, "", statement->sql, statement->count, statement->types) &&
                  PQsendDescribePrepared(client, "");
    else
        is_sent = is_sent && PQsendQueryParams(client, statement->sql, statement->count, statement->types,
                                               statement->values, NULL, NULL, 0);
    is_sent = is_sent && send_plain(client, "ROLLBACK") && PQpipelineSync(client);
    return is_sent ? 2 + exchange->only_describes : 0;
}

static size_t row_bytes(const PGresult *row)
{
    size_t bytes = 0;
    for (int column = 0; PQntuples(row) && column < PQnfields(row); column++)
        bytes += sizeof(int32_t) + PQgetlength(row, 0, column);
    return bytes;
}

/* Reads up to the end of the pipeline, where it sets *is_synced. */
static struct error *read_results(struct sql_session *session, struct postgres_exchange *exchange, unsigned wanted,
                                  bool *is_synced)
{
    PGconn *client = ((struct postgres_link *)session->connection)->client;
    struct error *error = NULL;
    size_t discarded_bytes = 0;
    bool wants_more = true;
    for (unsigned command = 0; !*is_synced && discarded_bytes < MAX_DISCARDED_BYTES;) {
        struct error *obstacle = await_result(session, client);
        if (obstacle)
            return error || !wants_more ? error : obstacle;
        PGresult *result = PQgetResult(client);
        ExecStatusType status = PQresultStatus(result);
        if (!result) {
            if (++command == wanted && !exchange->only_describes)
                PQsetSingleRowMode(client);
        } else if (status == PGRES_PIPELINE_SYNC) {
            *is_synced = true;
        } else if (!wants_more) {
            discarded_bytes += row_bytes(result);
        } else if (status == PGRES_FATAL_ERROR) {
            error = error ? error : server_error(session, exchange, result);
        } else if (row_bytes(result) > SQL_MAX_ROW_BYTES) {
            error = sql_error_row_too_large(session);
            wants_more = false;
        } else if (command == wanted && status != PGRES_PIPELINE_ABORTED) {
            wants_more = exchange->on_result(session, exchange->user, result);
        }
        PQclear(result);
    }
    return error;
}

/* An error skips the rest of the pipeline, and so its ROLLBACK. */
static bool roll_back(struct sql_session *session, PGconn *client)
{
    bool is_synced = false;
    return send_plain(client, "ROLLBACK") && PQpipelineSync(client) &&
           !read_results(session, &(struct postgres_exchange){0}, UINT32_MAX, &is_synced);
}

struct error *postgres_exchange(struct sql_session *session, struct postgres_exchange *exchange)
{
    struct postgres_link *link = session->connection;
    if (!link)
        return sql_error_lost(session, "it was closed");
    bool is_synced = false;
    unsigned wanted = send_transaction(link, exchange);
    struct error *error = wanted ? read_results(session, exchange, wanted, &is_synced)
                                 : sql_error_lost(session, PQerrorMessage(link->client));
    if (error && error->code == ERROR_NETWORK)
        sql_session_close(session);
    else if (!is_synced || (PQtransactionStatus(link->client) != PQTRANS_IDLE && !roll_back(session, link->client)))
        abandon(session);
    return error;
}
