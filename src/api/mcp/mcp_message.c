/* Which revision a message speaks, whether it is well formed, and the methods that are not about tools. */
#include "api/mcp/mcp_message.h"

#include "tool/mcp/mirror.h"

void mcp_message_succeed(struct mcp_message *message, json *result)
{
    struct arena *arena = message->request->arena;
    if (message->is_stateless) {
        json_set_text(arena, result, "resultType", "complete");
        json_set(arena, json_set_object(arena, result, "_meta"), MCP_META("serverInfo"), mcp_implementation(arena));
    }
    json *response = mcp_message(arena, message->id, NULL, NULL);
    json_set(arena, response, "result", result);
    message->on_answer(message, 200, response);
}

/* What is offered depends on the key and the customer, and the owner may change it at any moment. */
void mcp_message_succeed_cacheable(struct mcp_message *message, json *result)
{
    if (message->is_stateless) {
        json_set_integer(message->request->arena, result, "ttlMs", 0);
        json_set_text(message->request->arena, result, "cacheScope", "private");
    }
    mcp_message_succeed(message, result);
}

void mcp_message_fail(struct mcp_message *message, int status, enum mcp_code code, const char *text)
{
    message->on_answer(message, status, mcp_error_message(message->request->arena, message->id, code, text, NULL));
}

static json *describe_server(struct arena *arena)
{
    json *result = json_new_object(arena), *capabilities = json_set_object(arena, result, "capabilities");
    json_set_object(arena, capabilities, "tools");
    json_set_object(arena, capabilities, "prompts");
    json_set_object(arena, capabilities, "resources");
    return result;
}

/* No session is issued: every later request carries its key, and that is all there is to remember. */
static void initialize(struct mcp_message *message)
{
    struct arena *arena = message->request->arena;
    const char *wanted = json_get_text(message->params, "protocolVersion");
    json *result = describe_server(arena);
    json_set_text(arena, result, "protocolVersion",
                  mcp_is_handshake_version(wanted) ? wanted : MCP_NEWEST_HANDSHAKE_VERSION);
    json_set(arena, result, "serverInfo", mcp_implementation(arena));
    mcp_message_succeed(message, result);
}

static void discover(struct mcp_message *message)
{
    struct arena *arena = message->request->arena;
    json *result = describe_server(arena);
    json_set(arena, result, "supportedVersions", mcp_versions(arena));
    mcp_message_succeed_cacheable(message, result);
}

static void ping(struct mcp_message *message)
{
    mcp_message_succeed(message, json_new_object(message->request->arena));
}

static void refuse_unlisted(struct mcp_message *message)
{
    mcp_message_fail(message, 200, MCP_INVALID_PARAMS, "this server has no prompts and no resources");
}

static const struct method {
    const char *name;
    void (*answer)(struct mcp_message *message);
    enum { ANY_REVISION, STATELESS_ONLY, HANDSHAKE_ONLY } revisions;
    const char *empty_list; /* in place of answer: clients ask for these whatever the server declares */
} methods[] = {
    {"tools/call", mcp_tools_call},
    {"tools/list", mcp_tools_list},
    {"server/discover", discover, STATELESS_ONLY},
    {"initialize", initialize, HANDSHAKE_ONLY},
    {"ping", ping, HANDSHAKE_ONLY},
    {"prompts/list", .empty_list = "prompts"},
    {"resources/list", .empty_list = "resources"},
    {"resources/templates/list", .empty_list = "resourceTemplates"},
    {"prompts/get", refuse_unlisted},
    {"resources/read", refuse_unlisted},
};

static void run_method(struct mcp_message *message, const char *name)
{
    struct arena *arena = message->request->arena;
    for (const struct method *method = methods; method < methods + COUNT_OF(methods); method++) {
        if (!text_equal(method->name, name) ||
            method->revisions == (message->is_stateless ? HANDSHAKE_ONLY : STATELESS_ONLY))
            continue;
        if (method->answer) {
            method->answer(message);
        } else {
            json *result = json_new_object(arena);
            json_set_array(arena, result, method->empty_list);
            mcp_message_succeed_cacheable(message, result);
        }
        return;
    }
    /* To a client with a handshake, 404 would mean that its session has expired. */
    mcp_message_fail(message, message->is_stateless ? 404 : 200, MCP_METHOD_NOT_FOUND,
                     text_format(arena, "there is no method \"%s\"", text_excerpt(arena, slice_of(name), 100)));
}

/* The response that refuses a stateless request, or NULL. */
static json *check_stateless(const struct mcp_message *message)
{
    const struct request *request = message->request;
    struct arena *arena = request->arena;
    const json *meta = json_get(message->params, "_meta"), *method = json_get(message->body, "method");
    const char *in_body = json_get_text(meta, MCP_META("protocolVersion")),
               *in_header = request_header(request, "MCP-Protocol-Version"), *version = in_body ? in_body : in_header;
    const char *mismatch = text_equal(version, in_header) ? NULL : "MCP-Protocol-Version";
    if (!mismatch && !text_equal(version, MCP_STATELESS_VERSION)) {
        json *data = json_new_object(arena);
        json_set(arena, data, "supported", mcp_versions(arena));
        json_set_text(arena, data, "requested", version);
        return mcp_error_message(arena, message->id, MCP_UNSUPPORTED_VERSION, "this protocol version is not supported",
                                 data);
    }
    if (!in_body || !json_is_object(json_get(meta, MCP_META("clientCapabilities"))))
        return mcp_error_message(
            arena, message->id, MCP_INVALID_PARAMS,
            "params._meta needs " MCP_META("protocolVersion") " and " MCP_META("clientCapabilities"), NULL);
    if (!mismatch && !text_equal(json_text(method), request_header(request, "Mcp-Method")))
        mismatch = "Mcp-Method";
    if (!mismatch && text_equal(json_text(method), "tools/call") &&
        !mcp_mirror_matches(arena, request_header(request, "Mcp-Name"), json_get(message->params, "name")))
        mismatch = "Mcp-Name";
    return mismatch
               ? mcp_error_message(arena, message->id, MCP_HEADER_MISMATCH,
                                   text_format(arena, "the header %s is missing, or differs from the body", mismatch),
                                   NULL)
               : NULL;
}

static bool is_stateless(const struct mcp_message *message, const char *method)
{
    const char *header = request_header(message->request, "MCP-Protocol-Version");
    const char *in_body = json_get_text(json_get(message->params, "_meta"), MCP_META("protocolVersion"));
    return in_body || (header && !mcp_is_handshake_version(header) && !text_equal(method, "initialize"));
}

static const char *find_malformation(const struct mcp_message *message)
{
    const json *body = message->body;
    if (!text_equal(json_get_text(body, "jsonrpc"), "2.0"))
        return "a message is an object with \"jsonrpc\": \"2.0\"";
    if (json_get(body, "id") && !message->id)
        return "id must be a string or an integer";
    if (!json_get_text(body, "method") && !json_get(body, "result") && !json_get(body, "error"))
        return "method must be a string";
    return json_is_nothing(message->params) || json_is_object(message->params) ? NULL : "params must be an object";
}

void mcp_message_handle(struct mcp_message *message)
{
    const json *id = json_get(message->body, "id");
    const char *method = json_get_text(message->body, "method");
    message->id = json_is_string(id) || json_is_integer(id) ? id : NULL;
    message->params = json_get(message->body, "params");
    message->is_stateless = is_stateless(message, method);
    const char *malformation = find_malformation(message);
    const json *refusal = message->is_stateless ? check_stateless(message) : NULL;
    if (malformation)
        mcp_message_fail(message, 400, MCP_INVALID_REQUEST, malformation);
    else if (!message->id || !method)
        message->on_answer(message, 202, NULL);
    else if (refusal)
        message->on_answer(message, 400, refusal);
    else
        run_method(message, method);
}

/* Only in the stateless revision does leaving mean cancelling. */
void mcp_message_abandon(struct mcp_message *message)
{
    message->is_abandoned = message->is_stateless;
    if (message->is_abandoned && message->dispatch)
        dispatch_interrupt(message->dispatch);
}
