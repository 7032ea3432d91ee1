#include "tool/sql/session.h"

#include "base/clock.h"
#include "net/gate.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_CONNECT_MS = 5000, SERVER_GRACE_MS = 500, MAX_REASON_BYTES = 600 };

void sql_session_begin_work(struct sql_session *session, struct arena *arena, int64_t budget_ms)
{
    session->arena = arena;
    session->deadline_ms = clock_steady_ms() + budget_ms;
    session->has_given_up = false;
}

bool sql_session_wait(struct sql_session *session, int socket, short events)
{
    struct pollfd watched[] = {{socket, events}, {session->interruption, POLLIN}};
    while (!session->has_given_up) {
        int64_t left_ms = session->deadline_ms - clock_steady_ms();
        int ready = left_ms > 0 ? poll(watched, COUNT_OF(watched), MIN(left_ms, INT32_MAX)) : 0;
        if (ready > 0 && !watched[1].revents)
            return true;
        session->has_given_up = ready >= 0 || errno != EINTR;
    }
    return false;
}

int64_t sql_server_timeout_ms(const struct sql_database *database)
{
    return MIN(database->timeout_ms + SERVER_GRACE_MS, INT32_MAX);
}

struct error *sql_check_address(struct sql_session *session, const void *socket_address)
{
    struct address address = address_from_socket(socket_address);
    const char *refusal = gate_refusal(&address, GATE_CONFIGURED, NULL);
    if (!refusal)
        refusal = gate_confined_refusal(&address, session->database->confinement);
    return refusal ? error_new(session->arena, ERROR_BLOCKED_ADDRESS, "its address %s is refused: %s",
                               address_format(session->arena, &address), refusal)
                   : NULL;
}

static struct error *connect_to(struct sql_session *session, const struct addrinfo *found, int64_t deadline_ms)
{
    struct address address = address_from_socket(found->ai_addr);
    struct error *error = sql_check_address(session, found->ai_addr);
    if (error)
        return error;
    /* A silent address leaves time for the next. */
    session->deadline_ms = found->ai_next ? (clock_steady_ms() + deadline_ms) / 2 : deadline_ms;
    session->has_given_up = false;
    error = session->database->driver->connect(session, address_format(session->arena, &address));
    return error && session->has_given_up
               ? error_new(session->arena, ERROR_NETWORK,
                           "no answer in time; check the host, the port, the driver and any firewall on the way")
               : error;
}

static struct error *connect_to_host(struct sql_session *session)
{
    const struct sql_database *database = session->database;
    struct addrinfo *addresses;
    int failure = getaddrinfo(database->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (failure)
        return error_new(session->arena, ERROR_NETWORK, "DNS does not give its address: %s", gai_strerror(failure));
    /* Ends before the call does, so that the error can name the cause. */
    int64_t work_deadline_ms = session->deadline_ms;
    int64_t deadline_ms = MIN(work_deadline_ms, clock_steady_ms() + MIN(MAX_CONNECT_MS, database->timeout_ms * 3 / 4));
    struct error *error = NULL;
    for (const struct addrinfo *found = addresses; found; found = found->ai_next)
        if (!(error = connect_to(session, found, deadline_ms)) || error->code == ERROR_TOOL_FAILED)
            break;
    freeaddrinfo(addresses);
    session->deadline_ms = work_deadline_ms;
    return error;
}

static const char *hint_for(const struct sql_database *database, const char *reason)
{
    bool is_about_tls = strstr(reason, "SSL") || strstr(reason, "TLS") || strstr(reason, "certificate");
    if (database->tls == SQL_TLS_OFF || !is_about_tls || strstr(reason, "pg_hba.conf"))
        return "";
    return strstr(reason, "does not support")
               ? "; turn TLS on at the server, or on a network that you trust set tls: off"
               : "; host must be a name in the server's certificate, and a private authority goes in ca_file";
}

struct error *sql_session_open(struct sql_session *session)
{
    const struct sql_database *database = session->database;
    struct error *error = session->connection ? NULL : connect_to_host(session);
    if (!error)
        return NULL;
    sql_session_close(session);
    return error_new(session->arena, error->code == ERROR_BLOCKED_ADDRESS ? error->code : ERROR_NETWORK,
                     "cannot connect to the database at %s, port %u: %s%s", database->host, database->port,
                     text_excerpt(session->arena, slice_of(error->message), MAX_REASON_BYTES),
                     hint_for(database, error->message));
}

void sql_session_close(struct sql_session *session)
{
    if (session->connection)
        session->database->driver->close(session);
    session->connection = NULL;
}

static struct error *query_once(struct sql_session *session, const struct sql_query *query, const json *values,
                                const json **out)
{
    const struct sql_database *database = session->database;
    struct table table = table_begin(session->arena, database->max_rows, database->max_bytes);
    struct error *error = sql_session_open(session);
    if (!error && !(error = database->driver->run(session, query, values, &table)))
        *out = table_result(&table);
    return error;
}

struct error *sql_session_query(struct sql_session *session, const struct sql_query *query, const json *values,
                                const json **out)
{
    bool was_open = session->connection;
    struct error *error = query_once(session, query, values, out);
    return was_open && error && error->code == ERROR_NETWORK ? query_once(session, query, values, out) : error;
}

struct error *sql_error_rejected(struct sql_session *session, const char *reason)
{
    return error_new(session->arena, ERROR_TOOL_FAILED, "the database refused the query: %s",
                     text_excerpt(session->arena, slice_of(reason), MAX_REASON_BYTES));
}

struct error *sql_error_not_a_query(struct sql_session *session)
{
    return error_new(session->arena, ERROR_TOOL_FAILED,
                     "the tool is read-only: its SQL must be a SELECT that only returns rows");
}

struct error *sql_error_row_too_large(struct sql_session *session)
{
    return error_new(session->arena, ERROR_BAD_REPLY, "one row is over %d MiB; select fewer or shorter columns",
                     SQL_MAX_ROW_BYTES >> 20);
}

struct error *sql_error_lost(struct sql_session *session, const char *reason)
{
    if (session->has_given_up)
        return error_new(session->arena, ERROR_TIMEOUT, "timed out: the database did not answer in time");
    return error_new(session->arena, ERROR_NETWORK, "the connection to the database was lost: %s",
                     text_excerpt(session->arena, slice_trim(slice_of(reason)), MAX_REASON_BYTES));
}
