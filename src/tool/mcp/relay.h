/* Between our MCP server and an MCP function that it runs: what a client can take, though a model cannot. */
#pragma once
#include "base/json.h"

struct mcp_relay {
    /* Optional. Gets the params of each progress notification, with secrets taken out. */
    void (*on_progress)(struct mcp_relay *relay, const json *params);
    /* Set by the function: its result is the remote {content, structuredContent?}, images and all. */
    bool is_verbatim;
};
