/* Turns a connection's bytes into exchanges. */
#include "net/connection.h"

#include <string.h>
#include <strings.h>

enum { MAX_UNPARSED_BYTES = 1024 * 1024, BODY_PAUSE_TIMEOUT_MS = 30000 };

/* Hands the exchange to on_bad_request. The reply closes the connection, since the request was not read to its end. */
static void refuse(struct connection *connection, enum error_code code, const char *message)
{
    struct exchange *exchange = connection->exchange;
    const struct server_options *options = &connection->server->options;
    options->on_bad_request(options->user, exchange, error_new(exchange->arena, code, "%s", message));
}

static bool is_reading(const struct connection *connection)
{
    return connection->state < HANDLING;
}

/* What a callback returns to llhttp, given that a handler may have responded meanwhile. */
static int carry_on(const struct connection *connection)
{
    return is_reading(connection) ? HPE_OK : -1;
}

static void on_timeout(void *data)
{
    struct connection *connection = data;
    if (connection->state == AWAITING_REQUEST)
        connection_close(connection);
    else
        refuse(connection, ERROR_REQUEST_TIMEOUT, "the request did not arrive in time");
}

static void allow_time(struct connection *connection, int64_t timeout_ms)
{
    timer_start(&connection->timer, connection->server->loop, timeout_ms, on_timeout, connection);
    capacity_note_progress(connection);
}

static void begin_exchange(struct connection *connection)
{
    struct arena *arena = arena_new();
    connection->exchange = ARENA_NEW(arena, struct exchange);
    *connection->exchange = (struct exchange){.arena = arena, .peer = connection->peer, .connection = connection};
    connection->token = connection->body = (struct buffer){.arena = arena};
    connection->head_bytes = connection->body_bytes = 0;
    connection->omits_body = false;
    connection->state = READING_HEAD;
    allow_time(connection, SERVER_HEAD_TIMEOUT_MS);
}

static int on_token(llhttp_t *parser, const char *bytes, size_t length)
{
    struct connection *connection = parser->data;
    connection->head_bytes += length + 1;
    if (connection->head_bytes > SERVER_MAX_HEAD_BYTES)
        refuse(connection, ERROR_TOO_LARGE, "the request's address and headers are larger than 32 KiB");
    else
        buffer_add(&connection->token, (struct slice){bytes, length});
    return carry_on(connection);
}

static char *take_token(struct connection *connection)
{
    char *token = slice_copy(connection->exchange->arena, slice_trim(buffer_slice(&connection->token)));
    buffer_truncate(&connection->token, 0);
    return token;
}

static int on_target(llhttp_t *parser)
{
    struct connection *connection = parser->data;
    char *target = take_token(connection), *question_mark = strchr(target, '?');
    if (question_mark)
        *question_mark = '\0';
    connection->exchange->path = target;
    connection->exchange->query = question_mark ? question_mark + 1 : NULL;
    return HPE_OK;
}

/* Trailers are read and dropped: they must not pass for headers that on_head has not seen. */
static int on_header_name(llhttp_t *parser)
{
    struct connection *connection = parser->data;
    const char *name = take_token(connection);
    if (connection->state == READING_HEAD)
        headers_add(connection->exchange->arena, &connection->exchange->headers, name, "");
    return HPE_OK;
}

static int on_header_value(llhttp_t *parser)
{
    struct connection *connection = parser->data;
    struct headers *headers = &connection->exchange->headers;
    const char *value = take_token(connection);
    if (connection->state == READING_HEAD)
        headers->list.items[headers->list.count - 1].value = value;
    return HPE_OK;
}

static void refuse_body(struct connection *connection)
{
    struct exchange *exchange = connection->exchange;
    refuse(connection, ERROR_TOO_LARGE,
           text_format(exchange->arena, "the body is larger than the limit of %zu bytes", exchange->max_body_bytes));
}

static int on_head(llhttp_t *parser)
{
    struct connection *connection = parser->data;
    struct exchange *exchange = connection->exchange;
    const struct server_options *options = &connection->server->options;
    exchange->method = llhttp_method_name(parser->method);
    connection->omits_body = parser->method == HTTP_HEAD;
    connection->keeps_alive = llhttp_should_keep_alive(parser) && parser->http_minor > 0;
    connection->state = READING_BODY;
    parser->upgrade = false; /* an offer to upgrade, such as Java's to h2c, is declined by ignoring it */

    options->on_head(options->user, exchange);
    if (is_reading(connection))
        connection->is_trusted = exchange->is_trusted;
    if (is_reading(connection) && parser->content_length > exchange->max_body_bytes)
        refuse_body(connection);
    const char *expect = is_reading(connection) ? headers_get(&exchange->headers, "Expect") : NULL;
    if (expect && strcasecmp(expect, "100-continue") == 0)
        connection_send(connection, slice_of("HTTP/1.1 100 Continue\r\n\r\n"));
    return carry_on(connection);
}

static int on_body(llhttp_t *parser, const char *bytes, size_t length)
{
    enum { SLOWEST_STEP_BYTES = 16384 }; /* so that a byte now and then does not hold the connection for ever */
    struct connection *connection = parser->data;
    struct exchange *exchange = connection->exchange;
    if (!connection->body_bytes || (connection->body_bytes % SLOWEST_STEP_BYTES) + length >= SLOWEST_STEP_BYTES)
        allow_time(connection, BODY_PAUSE_TIMEOUT_MS);
    connection->body_bytes += length;
    if (connection->body_bytes > exchange->max_body_bytes)
        refuse_body(connection);
    else if (exchange->on_body)
        exchange->on_body(exchange, (struct slice){bytes, length});
    else
        buffer_add(&connection->body, (struct slice){bytes, length});
    return carry_on(connection);
}

static int on_complete([[maybe_unused]] llhttp_t *parser)
{
    return HPE_PAUSED;
}

static const llhttp_settings_t callbacks = {
    .on_url = on_token,
    .on_url_complete = on_target,
    .on_header_field = on_token,
    .on_header_field_complete = on_header_name,
    .on_header_value = on_token,
    .on_header_value_complete = on_header_value,
    .on_headers_complete = on_head,
    .on_body = on_body,
    .on_message_complete = on_complete,
};

void request_read(struct connection *connection, struct slice bytes)
{
    if (connection->state == HANDLING || connection->state == REPLIED) {
        buffer_add(&connection->unparsed, bytes);
        if (connection->unparsed.length > MAX_UNPARSED_BYTES)
            connection_close(connection);
        return;
    }
    if (!is_reading(connection) || !bytes.length)
        return;
    if (connection->state == AWAITING_REQUEST)
        begin_exchange(connection);
    llhttp_errno_t result = llhttp_execute(&connection->parser, bytes.data, bytes.length);
    if (result == HPE_OK || !is_reading(connection))
        return;
    struct exchange *exchange = connection->exchange;
    if (result != HPE_PAUSED) {
        refuse(connection, ERROR_INVALID,
               text_format(exchange->arena, "not valid HTTP: %s", llhttp_get_error_reason(&connection->parser)));
        return;
    }
    const char *rest = llhttp_get_error_pos(&connection->parser);
    buffer_add(&connection->unparsed, (struct slice){rest, bytes.data + bytes.length - rest});
    exchange->body = buffer_slice(&connection->body);
    connection->state = HANDLING;
    capacity_note_progress(connection);
    timer_stop(&connection->timer);
    connection->server->options.on_request(connection->server->options.user, exchange);
}

void request_await(struct connection *connection)
{
    llhttp_init(&connection->parser, HTTP_REQUEST, &callbacks);
    connection->parser.data = connection;
    connection->state = AWAITING_REQUEST;
    allow_time(connection, SERVER_IDLE_TIMEOUT_MS);
    struct buffer unparsed = connection->unparsed;
    connection->unparsed = (struct buffer){0};
    request_read(connection, buffer_slice(&unparsed));
    buffer_free(&unparsed);
}
