/* One JSON-RPC message to /mcp/AGENT. mcp_routes.c carries it over HTTP, and mcp_message.c and mcp_tools.c answer it.
 */
#pragma once
#include "agent/agent.h"
#include "api/core/route.h"
#include "tool/dispatch.h"
#include "tool/mcp/protocol.h"
#include "tool/mcp/relay.h"

/* Zero it and set the fields above the line. It lives in its request's arena. */
struct mcp_message {
    struct request *request;
    const struct agent *agent;
    struct caller caller;
    const json *body;
    /* Runs once, at once or later. response is NULL for a notification, and lives in the request's arena. */
    void (*on_answer)(struct mcp_message *message, int status, const json *response);
    /* Optional. Sends a notification ahead of the answer. */
    void (*on_notification)(struct mcp_message *message, const json *notification);

    const json *id, *params;
    bool is_stateless, is_abandoned;
    struct toolset toolset;
    const struct function *function;
    struct dispatch *dispatch;
    struct mcp_relay relay;
};

void mcp_message_handle(struct mcp_message *message);

/* The client has left. It is still answered. */
void mcp_message_abandon(struct mcp_message *message);

/* For the methods. Each of the three answers the message. */
void mcp_message_succeed(struct mcp_message *message, json *result);
void mcp_message_succeed_cacheable(struct mcp_message *message, json *result);
void mcp_message_fail(struct mcp_message *message, int status, enum mcp_code code, const char *text);

void mcp_tools_list(struct mcp_message *message);
void mcp_tools_call(struct mcp_message *message);
