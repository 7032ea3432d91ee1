/* What MCP's client and server have in common. */
#pragma once
#include "base/json.h"

/* The revision with no handshake, in which each request says all about itself. */
#define MCP_STATELESS_VERSION "2026-07-28"
#define MCP_NEWEST_HANDSHAKE_VERSION "2025-11-25"

#define MCP_META(name) "io.modelcontextprotocol/" name

enum mcp_code {
    MCP_PARSE_ERROR = -32700,
    MCP_INVALID_REQUEST = -32600,
    MCP_METHOD_NOT_FOUND = -32601,
    MCP_INVALID_PARAMS = -32602,
    MCP_HEADER_MISMATCH = -32020,
    MCP_UNSUPPORTED_VERSION = -32022,
};

/* A revision that begins with "initialize". Accepts NULL. */
bool mcp_is_handshake_version(const char *version);

/* Every revision that is spoken, newest first. */
json *mcp_versions(struct arena *arena);

/* {"name", "version"} of this program. */
json *mcp_implementation(struct arena *arena);

/* A JSON-RPC message: a request, a notification (no id), or the start of a response (no method). */
json *mcp_message(struct arena *arena, const json *id, const char *method, const json *params);

/* A response that holds an error. data may be NULL. */
json *mcp_error_message(struct arena *arena, const json *id, enum mcp_code code, const char *text, const json *data);
