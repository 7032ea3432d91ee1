/* An HTTP/1.1 server. Replies that are written in one pass of the loop leave in one system call. */
#pragma once
#include "base/loop.h"
#include "net/gate.h"
#include "net/headers.h"

enum {
    SERVER_MAX_HEAD_BYTES = 32 * 1024,
    SERVER_HEAD_TIMEOUT_MS = 15000,
    SERVER_IDLE_TIMEOUT_MS = 75000,
    SERVER_SEND_TIMEOUT_MS = 120000,
    SERVER_CONGESTED_BYTES = 256 * 1024,
    SERVER_MAX_UNSENT_BYTES = 32 * 1024 * 1024,
    SERVER_MAX_HELD_BYTES = 256 * 1024 * 1024, /* in the unfinished requests and unsent replies of all clients */
    SERVER_MAX_CONNECTIONS = 50000,
};

struct server;
struct connection;

/*
 * One request and its reply. It lives until the handler ends it with exchange_respond or exchange_end, even if the
 * client has left; what is written after that leaving is dropped.
 */
struct exchange {
    struct arena *arena;
    const char *method;
    const char *path;  /* still percent-encoded */
    const char *query; /* NULL when there is none */
    struct headers headers;
    struct address peer;
    struct slice body;

    /* For on_head to set. */
    size_t max_body_bytes;
    /* If set, gets the body as it arrives, in place of body. It may respond, to refuse the rest. */
    void (*on_body)(struct exchange *exchange, struct slice bytes);
    bool is_trusted; /* the others share half of SERVER_MAX_HELD_BYTES */
    void *user;

    struct headers reply_headers;
    int status; /* once the reply has begun */
    /* If set, runs when the client leaves after on_request and before the end. */
    void (*on_disconnect)(struct exchange *exchange);

    struct connection *connection; /* NULL once the client has left */
};

struct server_options {
    const char *listen; /* host:port; port 0 takes a free one */

    /* Runs before the body is read, and may respond. If the client leaves before on_request, the arena is freed. */
    void (*on_head)(void *user, struct exchange *exchange);
    void (*on_request)(void *user, struct exchange *exchange);
    /* Responds to a request that cannot be read. Its method and path may be NULL. */
    void (*on_bad_request)(void *user, struct exchange *exchange, const struct error *error);
    void *user;
};

[[nodiscard]] struct error *server_start(struct arena *arena, struct loop *loop, const struct server_options *options,
                                         struct server **out);

/* host:port, as bound. */
const char *server_address(const struct server *server);

size_t server_max_connections(const struct server *server);

/* Takes no more connections, and closes each one when its reply is sent. */
void server_stop_accepting(struct server *server);

/* Disconnects every client. Accepts NULL. */
void server_free(struct server *server);

/* Sends a whole reply and ends the exchange. content_type may be NULL for an empty body. */
void exchange_respond(struct exchange *exchange, int status, const char *content_type, struct slice body);

/* A reply in parts. An event stream also gets a comment now and then, so that proxies keep it open. */
void exchange_begin(struct exchange *exchange, int status, const char *content_type);
void exchange_write(struct exchange *exchange, struct slice bytes);
void exchange_end(struct exchange *exchange);

/*
 * Answers 101. From then on on_bytes gets what the client sends, exchange_write sends bytes as they are, and
 * exchange_end closes the connection.
 */
void exchange_switch_protocols(struct exchange *exchange,
                               void (*on_bytes)(struct exchange *exchange, struct slice bytes));

/* As if the client had left. */
void exchange_disconnect(struct exchange *exchange);

/* Whether the client has so much left to take that nothing more should be made for it yet. */
bool exchange_is_congested(const struct exchange *exchange);

/*
 * For a congested exchange. resume runs once, later, when the client has taken it all. It does not run if the exchange
 * ends first, or if the client leaves; one that takes longer than SERVER_SEND_TIMEOUT_MS is disconnected.
 */
void exchange_await_drain(struct exchange *exchange, void (*resume)(struct exchange *exchange));
