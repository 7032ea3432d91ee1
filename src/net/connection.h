/* One client of the HTTP server. Private to this folder: server.c accepts, request.c reads, connection.c writes. */
#pragma once
#include "base/buffer.h"
#include "net/server.h"

#include <llhttp.h>
#include <uv.h>

struct server {
    struct loop *loop;
    struct server_options options;
    uv_tcp_t *listener;
    char address[64];
    size_t connection_count, max_connections, held_bytes, strangers_held_bytes;
    TAILQ_HEAD(, connection) connections, waiting; /* waiting: for their clients, the longest first */
    struct task relief;
    char read_buffer[65536]; /* shared: each read is parsed before the next */
};

enum connection_state {
    AWAITING_REQUEST,
    READING_HEAD,
    READING_BODY,
    HANDLING, /* the handler owns the exchange */
    REPLIED,  /* the next request is read once the reply has left */
    CLOSING,  /* the last reply is on its way; input is dropped */
    CLOSED,
};

struct connection {
    uv_tcp_t socket;
    struct server *server;
    struct address peer;
    enum connection_state state;
    struct exchange *exchange;

    llhttp_t parser;
    struct buffer token; /* the target, header name or header value being read */
    struct buffer body;
    struct buffer unparsed; /* what a client sent ahead, while its earlier request is handled */
    size_t head_bytes, body_bytes;

    void (*on_bytes)(struct exchange *exchange, struct slice bytes); /* set once the protocol is no longer HTTP */

    bool keeps_alive, is_chunked, omits_body, has_shut_down;
    struct buffer output;
    struct task flush;
    struct timer timer;
    void (*on_drain)(struct exchange *exchange);
    struct timer drain_deadline;
    uv_shutdown_t shutdown;
    bool is_trusted; /* as its latest request was */
    size_t queued_bytes, held_bytes, held_as_stranger_bytes;
    int64_t waiting_since_ms; /* 0 while it is not among the waiting */
    TAILQ_ENTRY(connection) link, waiting_link;
};

void connection_open(struct connection *connection);
void connection_close(struct connection *connection);
void connection_send(struct connection *connection, struct slice bytes);

/* For a connection that has just been opened. It, or an older one, may be turned away. */
void capacity_admit(struct connection *connection);
void capacity_release(struct connection *connection);

/* After a change of state, or when the client has done its part. */
void capacity_note_progress(struct connection *connection);

/* After its buffers have changed. */
void capacity_weigh(struct connection *connection);

/* Makes ready for the next request, and reads what has already come of it. */
void request_await(struct connection *connection);
void request_read(struct connection *connection, struct slice bytes);
