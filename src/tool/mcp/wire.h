/* One HTTP request to an MCP server, with the session's credentials, whose reply is read as JSON-RPC messages. */
#pragma once
#include "net/sse.h"
#include "tool/auth.h"
#include "tool/mcp/session.h"

/* Of one message; and of a whole reply, unless it is meant to be endless. */
enum { MCP_MAX_REPLY_BYTES = 8 * 1024 * 1024 };

/* None of them may close a wire: that is for a later task. What they are given lives until they return. */
struct mcp_wire_listener {
    void (*on_message)(struct mcp_wire *wire, const json *message);
    void (*on_endpoint)(struct mcp_wire *wire, const char *reference); /* optional */
    void (*on_end)(struct mcp_wire *wire);
    void *user;
};

struct mcp_wire {
    struct arena *arena;
    struct mcp_session *session;
    struct mcp_wire_listener listener;
    struct fetch_request request;
    bool is_endless;

    int status;
    const char *session_id;
    bool is_stream, has_ended, was_sent;
    bool was_diverted;   /* the status is that of another request, to which a redirect led */
    struct error *error; /* any status but 2xx is one */
    struct buffer last_event_id;
    struct sse_reader events;
    struct redactor redactor;
    size_t message_bytes; /* of the one that is being delivered */

    struct auth_request authorization;
    struct networks allowed_networks;
    struct fetch *fetch;
    struct buffer body;
    size_t received_bytes;
    int64_t counted_since_ms;
    unsigned request_count; /* the server's own, since then */
    struct timer drain_limit;
    TAILQ_ENTRY(mcp_wire) link;
};

/* These make a wire in the connection's dialect. Adjust its request, then send it. id and params may be NULL. */
struct mcp_wire *mcp_wire_new_post(struct mcp_session *session, const json *id, const char *method, const json *params);
struct mcp_wire *mcp_wire_new_get(struct mcp_session *session);
void mcp_wire_send(struct mcp_wire *wire, struct mcp_wire_listener listener);

/* Frees it, and returns whether the request may have been sent. Accepts NULL. */
bool mcp_wire_close(struct mcp_wire *wire);

/* As mcp_wire_close, but lets a reply that is about to end do so, which keeps its connection for the next request. */
void mcp_wire_drain(struct mcp_wire *wire);
