#include "tool/mcp/protocol.h"

static const char *const handshake_versions[] = {MCP_NEWEST_HANDSHAKE_VERSION, "2025-06-18", "2025-03-26",
                                                 "2024-11-05"};

bool mcp_is_handshake_version(const char *version)
{
    for (size_t i = 0; i < COUNT_OF(handshake_versions); i++)
        if (text_equal(version, handshake_versions[i]))
            return true;
    return false;
}

json *mcp_versions(struct arena *arena)
{
    json *versions = json_new_array(arena);
    json_push(arena, versions, json_new_text(arena, MCP_STATELESS_VERSION));
    for (size_t i = 0; i < COUNT_OF(handshake_versions); i++)
        json_push(arena, versions, json_new_text(arena, handshake_versions[i]));
    return versions;
}

json *mcp_implementation(struct arena *arena)
{
    json *implementation = json_new_object(arena);
    json_set_text(arena, implementation, "name", "beseda");
    json_set_text(arena, implementation, "version", BESEDA_VERSION);
    return implementation;
}

json *mcp_message(struct arena *arena, const json *id, const char *method, const json *params)
{
    json *message = json_new_object(arena);
    json_set_text(arena, message, "jsonrpc", "2.0");
    json_set(arena, message, "id", id);
    json_set_text(arena, message, "method", method);
    json_set(arena, message, "params", params);
    return message;
}

json *mcp_error_message(struct arena *arena, const json *id, enum mcp_code code, const char *text, const json *data)
{
    json *message = mcp_message(arena, id ? id : json_new_null(arena), NULL, NULL);
    json *error = json_set_object(arena, message, "error");
    json_set_integer(arena, error, "code", code);
    json_set_text(arena, error, "message", text);
    json_set(arena, error, "data", data);
    return message;
}
