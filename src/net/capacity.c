/* What clients may hold of the server. When connections or memory run out, the slow and the idle give way. */
#include "base/metrics.h"
#include "net/connection.h"

enum {
    PATIENCE_MS = 500,      /* a connection gets this long to send its request, however full the server is */
    SPARE_CONNECTIONS = 32, /* for refusals that are on their way */
    HEADER_OVERHEAD_BYTES = 64,
};

METRIC(open_connections, METRIC_GAUGE, "beseda_connections", "Open connections of clients.");
METRIC(held_bytes, METRIC_GAUGE, "beseda_connection_bytes", "Memory in unfinished requests and unsent replies.");
METRIC(turned_away, METRIC_COUNTER, "beseda_connections_turned_away_total",
       "Connections that were closed to make room.", {"reason"});

static const char busy_reply[] = "HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nConnection: close\r\n"
                                 "Content-Type: application/json\r\n\r\n"
                                 "{\"error\":{\"code\":\"unavailable\",\"message\":\"the server is full; try again\"}}";

static void close_at_once(struct connection *connection, const char *reason)
{
    METRIC_ADD(turned_away, 1, reason);
    if (connection->state < HANDLING)
        uv_try_write((uv_stream_t *)&connection->socket, &(uv_buf_t){(char *)busy_reply, sizeof busy_reply - 1}, 1);
    connection_close(connection);
}

void capacity_note_progress(struct connection *connection)
{
    struct server *server = connection->server;
    if (connection->waiting_since_ms)
        TAILQ_REMOVE(&server->waiting, connection, waiting_link);
    bool waits_for_client = connection->state != HANDLING && connection->state != CLOSED;
    connection->waiting_since_ms = waits_for_client ? loop_now_ms(server->loop) : 0;
    if (waits_for_client)
        TAILQ_INSERT_TAIL(&server->waiting, connection, waiting_link);
}

void capacity_admit(struct connection *connection)
{
    struct server *server = connection->server;
    struct connection *oldest = TAILQ_FIRST(&server->waiting);
    METRIC_ADD(open_connections, 1);
    if (++server->connection_count <= server->max_connections)
        return;
    if (loop_now_ms(server->loop) - oldest->waiting_since_ms >= PATIENCE_MS) {
        close_at_once(oldest, "slow");
    } else if (server->connection_count > server->max_connections + SPARE_CONNECTIONS) {
        close_at_once(connection, "full");
    } else {
        METRIC_ADD(turned_away, 1, "full");
        connection->state = CLOSING;
        connection_send(connection, slice_of(busy_reply));
    }
}

static bool strangers_hold_too_much(const struct server *server)
{
    return server->strangers_held_bytes > SERVER_MAX_HELD_BYTES / 2;
}

static bool is_short_of_memory(const struct server *server)
{
    return server->held_bytes > SERVER_MAX_HELD_BYTES || strangers_hold_too_much(server);
}

static size_t weight_of(const struct connection *connection)
{
    return strangers_hold_too_much(connection->server) ? connection->held_as_stranger_bytes : connection->held_bytes;
}

static void free_memory(void *data)
{
    struct server *server = data;
    while (is_short_of_memory(server)) {
        struct connection *largest = TAILQ_FIRST(&server->connections), *connection;
        TAILQ_FOREACH (connection, &server->connections, link)
            largest = weight_of(connection) > weight_of(largest) ? connection : largest;
        close_at_once(largest, "memory");
    }
}

/* A buffer in an arena leaves its smaller selves behind as it grows, so it counts twice. */
static size_t bytes_held_by(const struct connection *connection)
{
    if (connection->state == CLOSED)
        return 0;
    size_t bytes = connection->unparsed.capacity + connection->output.capacity + connection->queued_bytes;
    if (connection->state == READING_HEAD || connection->state == READING_BODY)
        bytes += connection->head_bytes + (connection->exchange->headers.list.count * HEADER_OVERHEAD_BYTES) +
                 (2 * (connection->token.capacity + connection->body.capacity));
    return bytes;
}

void capacity_weigh(struct connection *connection)
{
    struct server *server = connection->server;
    size_t bytes = bytes_held_by(connection), as_stranger = connection->is_trusted ? 0 : bytes;
    if (bytes == connection->held_bytes && as_stranger == connection->held_as_stranger_bytes)
        return;
    METRIC_ADD(held_bytes, (double)bytes - (double)connection->held_bytes);
    server->held_bytes += bytes - connection->held_bytes;
    connection->held_bytes = bytes;
    server->strangers_held_bytes += as_stranger - connection->held_as_stranger_bytes;
    connection->held_as_stranger_bytes = as_stranger;
    if (is_short_of_memory(server))
        task_defer(&server->relief, server->loop, free_memory, server);
}

void capacity_release(struct connection *connection)
{
    capacity_note_progress(connection);
    capacity_weigh(connection);
    connection->server->connection_count--;
    METRIC_ADD(open_connections, -1);
}
