/* WebSocket framing (RFC 6455), for either end and over any transport: bytes go in, and bytes come out. */
#pragma once
#include "base/text.h"

enum { WEBSOCKET_NORMAL = 1000, WEBSOCKET_GOING_AWAY = 1001 };

struct websocket;

struct websocket_options {
    bool is_client;
    size_t max_message_bytes; /* a larger one closes the socket */
    void (*send)(void *user, struct slice bytes);
    /* Text is valid UTF-8, with no NUL after it. This may send and close, but not free the socket. */
    void (*on_message)(void *user, struct slice message, bool is_text);
    void *user;
};

struct websocket *websocket_new(const struct websocket_options *options);

/* Accepts NULL. */
void websocket_free(struct websocket *websocket);

/* Answers pings and closes. False once the socket is over: the transport should then close, after what was sent. */
[[nodiscard]] bool websocket_feed(struct websocket *websocket, struct slice bytes);

/* After a close these do nothing. */
void websocket_send_text(struct websocket *websocket, struct slice text);
void websocket_send_binary(struct websocket *websocket, struct slice bytes);
void websocket_ping(struct websocket *websocket);

/* No message is delivered afterwards. */
void websocket_close(struct websocket *websocket, int code);

/* The code that the other end closed with, or 1006 if it sent none. */
int websocket_close_code(const struct websocket *websocket);

/* The Sec-WebSocket-Accept that answers a Sec-WebSocket-Key. */
char *websocket_accept_key(struct arena *arena, const char *key);
