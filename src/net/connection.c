#include "net/connection.h"

#include <stdlib.h>
#include <string.h>

enum { KEEP_ALIVE_COMMENT_MS = 15000, LINGER_MS = 5000, KEPT_OUTPUT_BYTES = 1024 };

static uv_stream_t *stream_of(struct connection *connection)
{
    return (uv_stream_t *)&connection->socket;
}

static void free_connection(uv_handle_t *socket)
{
    struct connection *connection = CONTAINER_OF(socket, struct connection, socket);
    buffer_free(&connection->unparsed);
    free(connection);
}

void connection_close(struct connection *connection)
{
    if (connection->state == CLOSED)
        return;
    struct exchange *exchange = connection->exchange;
    bool is_handled = connection->state == HANDLING;
    connection->state = CLOSED;
    connection->exchange = NULL;
    task_cancel(&connection->flush);
    timer_close(&connection->timer);
    timer_close(&connection->drain_deadline);
    buffer_free(&connection->output);
    TAILQ_REMOVE(&connection->server->connections, connection, link);
    capacity_release(connection);
    uv_close((uv_handle_t *)&connection->socket, free_connection);
    if (!exchange)
        return;
    exchange->connection = NULL;
    if (!is_handled)
        arena_free(exchange->arena);
    else if (exchange->on_disconnect)
        exchange->on_disconnect(exchange);
}

static void close_on_timeout(void *connection)
{
    connection_close(connection);
}

static void lend_buffer(uv_handle_t *socket, [[maybe_unused]] size_t wanted, uv_buf_t *buffer)
{
    struct server *server = CONTAINER_OF(socket, struct connection, socket)->server;
    *buffer = uv_buf_init(server->read_buffer, sizeof server->read_buffer);
}

static void on_read(uv_stream_t *socket, ssize_t count, const uv_buf_t *buffer)
{
    struct connection *connection = CONTAINER_OF(socket, struct connection, socket);
    struct loop *loop = connection->server->loop;
    if (count < 0)
        connection_close(connection);
    else if (connection->on_bytes && connection->exchange)
        connection->on_bytes(connection->exchange, (struct slice){buffer->base, count});
    else
        request_read(connection, (struct slice){buffer->base, count});
    capacity_weigh(connection);
    loop_run_tasks(loop);
}

void connection_open(struct connection *connection)
{
    struct sockaddr_in6 peer = {0};
    uv_tcp_getpeername(&connection->socket, (struct sockaddr *)&peer, &(int){sizeof peer});
    connection->peer = address_from_socket((struct sockaddr *)&peer);
    uv_read_start(stream_of(connection), lend_buffer, on_read);
    request_await(connection);
}

static void stop_awaiting_drain(struct connection *connection)
{
    connection->on_drain = NULL;
    timer_stop(&connection->drain_deadline);
}

/* Closing with input unread would reset the connection and could destroy the reply, so the client closes first. */
static void on_all_sent(struct connection *connection)
{
    void (*on_drain)(struct exchange *exchange) = connection->on_drain;
    if (on_drain && connection->state == HANDLING) {
        stop_awaiting_drain(connection);
        on_drain(connection->exchange);
    } else if (connection->state == REPLIED) {
        request_await(connection);
    } else if (connection->state == CLOSING && !connection->has_shut_down) {
        connection->has_shut_down = true;
        uv_shutdown(&connection->shutdown, stream_of(connection), NULL);
        timer_start(&connection->timer, connection->server->loop, LINGER_MS, close_on_timeout, connection);
    }
}

struct queued_write {
    uv_write_t request;
    struct buffer bytes;
};

static void on_written(uv_write_t *request, int status)
{
    struct queued_write *write = CONTAINER_OF(request, struct queued_write, request);
    struct connection *connection = CONTAINER_OF(request->handle, struct connection, socket);
    connection->queued_bytes -= sizeof *write + write->bytes.capacity;
    buffer_free(&write->bytes);
    free(write);
    capacity_weigh(connection);
    if (status < 0)
        connection_close(connection);
    else if (!connection->socket.write_queue_size && !connection->output.length)
        on_all_sent(connection);
}

static void flush(void *data)
{
    struct connection *connection = data;
    struct buffer *output = &connection->output;
    if (connection->socket.write_queue_size > SERVER_MAX_UNSENT_BYTES) {
        connection_close(connection);
        return;
    }
    int sent = output->length ? uv_try_write(stream_of(connection), &(uv_buf_t){output->data, output->length}, 1) : 0;
    if (sent == UV_EAGAIN)
        sent = 0;
    if (sent < 0) {
        connection_close(connection);
    } else if ((size_t)sent < output->length) {
        struct queued_write *write = memory_zeroed(sizeof *write);
        write->bytes = *output;
        *output = (struct buffer){0};
        connection->queued_bytes += sizeof *write + write->bytes.capacity;
        uv_buf_t rest = {write->bytes.data + sent, write->bytes.length - sent};
        if (uv_write(&write->request, stream_of(connection), &rest, 1, on_written)) {
            write->request.handle = stream_of(connection);
            on_written(&write->request, UV_EPIPE);
        }
    } else {
        buffer_truncate(output, 0);
        if (output->capacity > KEPT_OUTPUT_BYTES)
            buffer_free(output);
        if (!connection->socket.write_queue_size)
            on_all_sent(connection);
    }
    capacity_weigh(connection);
}

void connection_send(struct connection *connection, struct slice bytes)
{
    buffer_add(&connection->output, bytes);
    task_defer(&connection->flush, connection->server->loop, flush, connection);
}

static const char *reason_phrase(int status)
{
    static const struct {
        int status;
        const char *phrase;
    } phrases[] = {{101, "Switching Protocols"}, {200, "OK"},          {201, "Created"},           {202, "Accepted"},
                   {204, "No Content"},          {400, "Bad Request"}, {401, "Unauthorized"},      {403, "Forbidden"},
                   {404, "Not Found"},           {409, "Conflict"},    {429, "Too Many Requests"}, {502, "Bad Gateway"},
                   {503, "Service Unavailable"}};
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (phrases[i].status == status)
            return phrases[i].phrase;
    return "";
}

/* Leaves the head open for the line that frames the body. */
static void send_head(struct exchange *exchange, int status, const char *content_type)
{
    struct connection *connection = exchange->connection;
    struct buffer *output = &connection->output;
    exchange->status = status;
    if (connection->state != HANDLING || !connection->server->listener)
        connection->keeps_alive = false;
    buffer_format(output, "HTTP/1.1 %d %s\r\n", status, reason_phrase(status));
    if (content_type)
        headers_add(exchange->arena, &exchange->reply_headers, "Content-Type", content_type);
    if (!connection->keeps_alive)
        headers_add(exchange->arena, &exchange->reply_headers, "Connection", status == 101 ? "Upgrade" : "close");
    LIST_EACH (header, exchange->reply_headers.list) {
        buffer_add_text(output, header->name);
        buffer_add_text(output, ": ");
        buffer_add_text(output, header->value);
        buffer_add_text(output, "\r\n");
    }
}

static void finish(struct exchange *exchange)
{
    struct connection *connection = exchange->connection;
    if (connection) {
        stop_awaiting_drain(connection);
        connection->exchange = NULL;
        connection->state = connection->keeps_alive ? REPLIED : CLOSING;
        capacity_note_progress(connection);
        timer_start(&connection->timer, connection->server->loop, SERVER_SEND_TIMEOUT_MS, close_on_timeout, connection);
        connection_send(connection, slice_of(""));
    }
    arena_free(exchange->arena);
}

void exchange_respond(struct exchange *exchange, int status, const char *content_type, struct slice body)
{
    struct connection *connection = exchange->connection;
    if (connection) {
        send_head(exchange, status, content_type);
        if (status != 204 && status != 304)
            buffer_format(&connection->output, "Content-Length: %zu\r\n", body.length);
        buffer_add_text(&connection->output, "\r\n");
        if (!connection->omits_body)
            buffer_add(&connection->output, body);
    }
    finish(exchange);
}

static void send_comment(void *data)
{
    struct connection *connection = data;
    exchange_write(connection->exchange, slice_of(": keep-alive\n\n"));
    timer_start(&connection->timer, connection->server->loop, KEEP_ALIVE_COMMENT_MS, send_comment, connection);
}

void exchange_begin(struct exchange *exchange, int status, const char *content_type)
{
    struct connection *connection = exchange->connection;
    if (!connection)
        return;
    if (text_starts_with(content_type, "text/event-stream")) {
        headers_add(exchange->arena, &exchange->reply_headers, "X-Accel-Buffering", "no");
        timer_start(&connection->timer, connection->server->loop, KEEP_ALIVE_COMMENT_MS, send_comment, connection);
    }
    send_head(exchange, status, content_type);
    /* An HTTP/1.0 client, such as nginx by default, reads until the connection closes. */
    connection->is_chunked = connection->parser.http_minor > 0;
    connection_send(connection, slice_of(connection->is_chunked ? "Transfer-Encoding: chunked\r\n\r\n" : "\r\n"));
}

void exchange_switch_protocols(struct exchange *exchange,
                               void (*on_bytes)(struct exchange *exchange, struct slice bytes))
{
    struct connection *connection = exchange->connection;
    if (!connection)
        return;
    connection->on_bytes = on_bytes;
    connection->keeps_alive = connection->is_chunked = false;
    send_head(exchange, 101, NULL);
    connection_send(connection, slice_of("\r\n"));
}

void exchange_write(struct exchange *exchange, struct slice bytes)
{
    struct connection *connection = exchange->connection;
    if (!connection || !bytes.length || connection->omits_body)
        return;
    if (connection->is_chunked)
        buffer_format(&connection->output, "%zx\r\n", bytes.length);
    connection_send(connection, bytes);
    if (connection->is_chunked)
        buffer_add_text(&connection->output, "\r\n");
}

void exchange_end(struct exchange *exchange)
{
    struct connection *connection = exchange->connection;
    if (connection && connection->is_chunked && !connection->omits_body)
        buffer_add_text(&connection->output, "0\r\n\r\n");
    finish(exchange);
}

void exchange_disconnect(struct exchange *exchange)
{
    if (exchange->connection)
        connection_close(exchange->connection);
}

bool exchange_is_congested(const struct exchange *exchange)
{
    const struct connection *connection = exchange->connection;
    return connection && connection->output.length + connection->socket.write_queue_size > SERVER_CONGESTED_BYTES;
}

void exchange_await_drain(struct exchange *exchange, void (*resume)(struct exchange *exchange))
{
    struct connection *connection = exchange->connection;
    connection->on_drain = resume;
    timer_start(&connection->drain_deadline, connection->server->loop, SERVER_SEND_TIMEOUT_MS, close_on_timeout,
                connection);
}
