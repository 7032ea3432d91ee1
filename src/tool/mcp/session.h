/*
 * All that is kept about one MCP server for one set of credentials: its dialect, its session and its list of tools.
 * Callers whose credentials differ share none of it.
 */
#pragma once
#include "base/map.h"
#include "net/url.h"
#include "tool/kind.h"
#include "tool/mcp/protocol.h"

enum mcp_dialect {
    MCP_UNKNOWN_DIALECT,
    MCP_STATELESS,
    MCP_STREAMABLE, /* a handshake, perhaps a session id, and each answer in the reply to its POST */
    MCP_SSE,        /* a handshake, and every answer on one long stream */
};

/* A tool's state. */
struct mcp_client {
    const struct tool *tool;
    struct url url;
    const char *ca_file;
    enum mcp_dialect dialect; /* of the last handshake, which the next one tries first */
    struct map sessions;
    TAILQ_HEAD(, mcp_session) all, idle; /* the oldest first */
    size_t idle_count;
    struct mcp_functions *newest_functions;
};

struct mcp_session {
    struct arena *arena;
    struct mcp_client *client; /* NULL once it is closed, when it only waits to be let go */
    const struct tool_runtime *runtime;
    const char *key;
    bool is_personal; /* one of many: between turns it keeps no stream open, and no user's token */
    size_t holds;
    struct timer expiry;
    TAILQ_ENTRY(mcp_session) link, idle_link;

    /* A copy of the last caller, for work that several callers wait for. */
    struct arena *caller_arena;
    struct caller caller;
    struct networks allowed_networks;
    /* Where the last POST went, and with which credentials: messages that get no answer go the same way. */
    struct arena *last_post_arena;
    struct fetch_request last_post;

    struct mcp_connection {
        struct arena *arena; /* NULL before a handshake */
        enum mcp_dialect dialect;
        const char *version, *id, *post_url;
        bool is_ready, announces_changes;
        struct mcp_wire *stream; /* what the server sends unasked, and in MCP_SSE its answers too */
        int64_t next_watch_at_ms;
    } connection;
    unsigned generation; /* counts the connections, so that ten refusals of one lead to one new handshake */
    struct mcp_handshake *handshake;

    int64_t last_id;
    TAILQ_HEAD(, mcp_rpc) rpcs;
    TAILQ_HEAD(, mcp_wire) wires;
    struct task stream_end;

    struct mcp_inventory *inventory;
    bool has_changed_tools;
};

/* Closes every session when the arena is freed. */
void mcp_client_init(struct arena *arena, struct mcp_client *client, const struct tool *tool);

/* The session for a caller's credentials. It lasts at least until the arena is freed. */
struct mcp_session *mcp_session_for(struct arena *arena, struct mcp_client *client, const struct tool_runtime *runtime,
                                    const struct caller *caller);

/* Keeps it from going idle until the arena is freed. */
void mcp_session_hold(struct arena *arena, struct mcp_session *session);

/* Forgets the connection, so that the next request begins with a handshake. cause may be NULL. */
void mcp_session_disconnect(struct mcp_session *session, const struct error *cause);

void mcp_session_remember_post(struct mcp_session *session, const struct fetch_request *request);

/* Sends a notification or a response, and does not wait. */
void mcp_session_tell(struct mcp_session *session, const json *message);
