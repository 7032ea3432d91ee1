/* One request to an MCP server, in any dialect: it waits for the handshake, and outlives an expired session. */
#pragma once
#include "tool/mcp/session.h"

/* Zero it and set the fields above the line. The caller keeps the deadline, and a hold on the session. */
struct mcp_rpc {
    struct arena *arena;
    struct mcp_session *session;
    const char *method;
    const json *params;
    struct headers stateless_headers;
    bool is_write, is_notification;
    bool is_handshake;                                   /* sent at once, and only once */
    void (*on_progress)(void *user, const json *params); /* optional */
    /* Runs once, later, unless it is cancelled. Both live in the arena; a notification has no result. */
    void (*on_done)(void *user, const json *result, struct error *error);
    void *user;

    /* For on_done to read. */
    int status;
    const json *refusal;    /* the JSON-RPC error */
    const char *session_id; /* from the reply's headers */
    size_t response_bytes;
    bool may_have_run;

    const json *id, *response;
    struct error *error;
    struct mcp_wire *wire;
    enum mcp_dialect dialect;
    unsigned generation;
    bool is_active, is_resumed, was_resent, has_lost_stream;
    struct task next_step;
    struct timer resumption;
    TAILQ_ENTRY(mcp_rpc) link;
};

void mcp_rpc_start(struct mcp_rpc *rpc);

/* Tells the server too, and sets may_have_run. Accepts one that has finished, or never started. */
void mcp_rpc_cancel(struct mcp_rpc *rpc);

/* For the rest of the session. */

/* The handshake is over: those that waited for it go on, or fail with its error. */
void mcp_rpcs_release(struct mcp_session *session, const struct error *error);

/* Answers that were to come on the connection's stream never will. */
void mcp_rpcs_lose_stream(struct mcp_session *session, const struct error *cause);

/* Takes any message of the server: an answer, a notification or a request. */
void mcp_rpcs_receive(struct mcp_wire *wire, const json *message);
