/* libre's own WebSocket client drops what arrives together with the handshake's reply, as a greeting may. */
#include "telephony/worker/audio_link.h"

#include "base/token.h"
#include "net/websocket.h"
#include "telephony/worker/libre.h"
#include "telephony/worker/worker.h"

#include <netinet/tcp.h>
#include <string.h>

enum { MAX_MESSAGE_BYTES = 1024 * 1024, MAX_HEAD_BYTES = 16384, READ_BYTES = 32768, KEY_BYTES = 16 };

struct audio_link {
    struct arena *arena;
    struct audio_link_options options;
    struct tcp_conn *connection;
    struct websocket *socket;
    struct buffer head, early; /* the reply so far, and the frames that wait for it */
    bool is_open;
    struct tmr closing;
};

static void on_closed(void *data)
{
    struct audio_link *link = data;
    link->connection = mem_deref(link->connection);
    link->options.on_closed(link->options.user);
}

static void close_soon(struct audio_link *link)
{
    tmr_start(&link->closing, 0, on_closed, link);
}

/* libre queues half a megabyte, which is half a minute of sound: a server that far behind is lost. */
static void write_bytes(struct audio_link *link, struct slice bytes)
{
    struct mbuf buffer = mbuf_of_slice(bytes);
    if (link->connection && bytes.length && tcp_send(link->connection, &buffer))
        close_soon(link);
}

static void send_frame(void *data, struct slice bytes)
{
    struct audio_link *link = data;
    if (link->is_open)
        write_bytes(link, bytes);
    else
        buffer_add(&link->early, bytes);
}

static void on_frame(void *data, struct slice message, bool is_text)
{
    const struct audio_link_options *options = &((struct audio_link *)data)->options;
    if (!is_text) {
        options->on_audio(options->user, message);
        return;
    }
    struct arena *arena = arena_new();
    options->on_message(options->user, json_parse_or_null(arena, message));
    arena_free(arena);
}

static void on_connected(void *data)
{
    struct audio_link *link = data;
    char key[KEY_BYTES];
    rand_bytes((uint8_t *)key, sizeof key);
    setsockopt(tcp_conn_fd(link->connection), IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    tcp_conn_rxsz_set(link->connection, READ_BYTES);
    write_bytes(link,
                slice_of(text_format(link->arena,
                                     "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\n"
                                     "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n",
                                     link->options.path, worker.server,
                                     base64_encode(link->arena, (struct slice){key, sizeof key}, BASE64_STANDARD))));
}

static bool read_head(struct audio_link *link, struct slice bytes)
{
    buffer_add(&link->head, bytes);
    const char *head = link->head.data, *end = strstr(head, "\r\n\r\n");
    if (!end)
        return link->head.length < MAX_HEAD_BYTES;
    link->is_open = text_starts_with(head, "HTTP/1.1 101 ");
    if (link->is_open)
        write_bytes(link, buffer_slice(&link->early));
    end += strlen("\r\n\r\n");
    return link->is_open && websocket_feed(link->socket, (struct slice){end, head + link->head.length - end});
}

static void on_bytes(struct mbuf *bytes, void *data)
{
    struct audio_link *link = data;
    if (!(link->is_open ? websocket_feed(link->socket, slice_of_mbuf(bytes)) : read_head(link, slice_of_mbuf(bytes))))
        close_soon(link);
}

static void on_disconnected([[maybe_unused]] int failure, void *link)
{
    close_soon(link);
}

struct audio_link *audio_link_open(const struct audio_link_options *options)
{
    struct arena *arena = arena_new();
    struct audio_link *link = ARENA_NEW(arena, struct audio_link);
    *link = (struct audio_link){arena, *options, .head.arena = arena, .early.arena = arena};
    link->socket = websocket_new(&(struct websocket_options){.is_client = true,
                                                             .max_message_bytes = MAX_MESSAGE_BYTES,
                                                             .send = send_frame,
                                                             .on_message = on_frame,
                                                             .user = link});
    struct sa server;
    if (sa_decode(&server, worker.server, strlen(worker.server)) ||
        tcp_connect(&link->connection, &server, on_connected, on_bytes, on_disconnected, link))
        close_soon(link);
    return link;
}

static void ignore_bytes([[maybe_unused]] struct mbuf *bytes, [[maybe_unused]] void *connection)
{
}

static void let_go([[maybe_unused]] int failure, void *connection)
{
    mem_deref(connection);
}

void audio_link_free(struct audio_link *link)
{
    if (!link)
        return;
    websocket_close(link->socket, WEBSOCKET_NORMAL);
    websocket_free(link->socket);
    /* Closing with speech unread would reset the connection, and the server might lose our last message. */
    if (link->is_open && link->connection && !tmr_isrunning(&link->closing)) {
        shutdown(tcp_conn_fd(link->connection), SHUT_WR);
        tcp_set_handlers(link->connection, NULL, ignore_bytes, let_go, link->connection);
    } else {
        mem_deref(link->connection);
    }
    tmr_cancel(&link->closing);
    arena_free(link->arena);
}

bool audio_link_was_open(const struct audio_link *link)
{
    return link && link->is_open;
}

void audio_link_send_audio(struct audio_link *link, const int16_t *samples, size_t count)
{
    if (audio_link_was_open(link))
        websocket_send_binary(link->socket, (struct slice){(const char *)samples, count * sizeof *samples});
}

void audio_link_tell(struct audio_link *link, const char *type, const char *key, const char *value)
{
    if (!link)
        return;
    struct buffer text = {0};
    buffer_format(&text, "{\"type\":\"%s\"", type);
    if (key)
        buffer_format(&text, ",\"%s\":%s", key, value);
    buffer_add_byte(&text, '}');
    websocket_send_text(link->socket, buffer_slice(&text));
    buffer_free(&text);
}
