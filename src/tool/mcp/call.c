#include "tool/mcp/call.h"

#include "tool/mcp/functions.h"
#include "tool/mcp/relay.h"
#include "tool/mcp/result.h"
#include "tool/mcp/rpc.h"

#include <sys/param.h>

enum { MAX_ROUNDS = 10, MAX_ERROR_BYTES = 8192 };

struct mcp_call {
    struct mcp_session *session;
    struct mcp_rpc rpc;
    unsigned rounds;
    const json *result;
};

static void send_round(struct tool_call *call, const json *continuation);

/* There is nobody to fill in a server's form, and saying so lets the tool end in its own way. */
static struct error *continue_after(struct tool_call *call, const json *result)
{
    struct arena *arena = call->arena;
    if (((struct mcp_call *)call->state)->rounds == MAX_ROUNDS)
        return error_new(arena, ERROR_BAD_REPLY, "the server still wants more input after %d rounds", MAX_ROUNDS);
    json *continuation = json_new_object(arena), *responses = json_new_object(arena);
    JSON_EACH (request, json_get(result, "inputRequests")) {
        if (!request.key || !text_equal(json_get_text(request.value, "method"), "elicitation/create"))
            return error_new(arena, ERROR_TOOL_FAILED,
                             "the tool needs sampling or roots, which this client does not offer");
        json *response = json_add(arena, responses, slice_of(request.key), json_new_object(arena));
        json_set_text(arena, response, "action", "decline");
    }
    json_set(arena, continuation, "inputResponses", json_count(responses) ? responses : NULL);
    json_set(arena, continuation, "requestState", json_get(result, "requestState"));
    send_round(call, continuation);
    return NULL;
}

static struct error *check_shape(struct arena *arena, const json *result)
{
    const json *type = json_get(result, "resultType"), *content = json_get(result, "content");
    if (type && !text_equal(json_text(type), "complete"))
        return error_new(arena, ERROR_BAD_REPLY, "the result is of the unknown type %s",
                         text_excerpt(arena, json_print(arena, type), 40));
    if (!json_is_object(result) || !(json_is_nothing(content) || json_is_array(content)))
        return error_new(arena, ERROR_BAD_REPLY, "the result is not an object whose content is an array");
    return NULL;
}

static struct error *read_result(struct tool_call *call, const json **out)
{
    const json *result = ((struct mcp_call *)call->state)->result;
    *out = call->caller->relay ? mcp_result_verbatim(call->arena, result) : mcp_result_simplify(call->arena, result);
    return NULL;
}

static void succeed(struct tool_call *call, const json *result)
{
    struct mcp_call *mcp = call->state;
    if (call->caller->relay)
        call->caller->relay->is_verbatim = true;
    mcp->result = result;
    tool_call_finish_reading(call, mcp->rpc.response_bytes, read_result);
}

static struct error *explain_tool_error(struct tool_call *call, const json *result)
{
    struct slice text = redact_text(call->arena, &call->redactor, mcp_result_text(call->arena, result));
    size_t max_bytes = MIN(MAX_ERROR_BYTES, call->function->tool->max_response_bytes);
    return error_new(call->arena, ERROR_TOOL_FAILED, "%s",
                     text.length ? text_excerpt(call->arena, text, max_bytes) : "the tool failed, and did not say why");
}

static void fail(struct tool_call *call, struct error *error)
{
    struct mcp_call *mcp = call->state;
    call->was_never_sent = !mcp->rpc.may_have_run && mcp->rounds == 1;
    /* The tool may be gone, or the server: the next turn finds out. */
    mcp->session->has_changed_tools = true;
    /* A write whose answer cannot be read is no better known than one whose answer was lost. */
    bool is_unread = error->code == ERROR_BAD_REPLY || error->code == ERROR_TOO_LARGE ||
                     (error->code == ERROR_HTTP_STATUS && !mcp->rpc.refusal);
    if (is_unread && call->function->is_write && !call->was_never_sent)
        error->code = ERROR_NETWORK;
    tool_call_finish(call, NULL, error);
}

static void on_answered(void *data, const json *result, struct error *error)
{
    struct tool_call *call = data;
    if (!error && text_equal(json_get_text(result, "resultType"), "input_required")) {
        if ((error = continue_after(call, result)))
            fail(call, error);
    } else if (error || (error = check_shape(call->arena, result))) {
        fail(call, error);
    } else if (json_is_true(json_get(result, "isError"))) {
        tool_call_finish(call, NULL, explain_tool_error(call, result));
    } else {
        succeed(call, result);
    }
}

static void relay_progress(void *data, const json *params)
{
    struct mcp_relay *relay = ((struct tool_call *)data)->caller->relay;
    relay->on_progress(relay, params);
}

static struct headers mirrored_headers(const struct tool_call *call, const struct mcp_remote_tool *remote)
{
    struct arena *arena = call->arena;
    struct headers headers = {0};
    headers_add(arena, &headers, "Mcp-Name", mcp_mirror_encode(arena, json_new_text(arena, remote->name)));
    LIST_EACH (mirror, remote->mirrors.list) {
        const char *value = mcp_mirror_encode(arena, json_pointer(call->arguments, mirror->pointer));
        if (value)
            headers_add(arena, &headers, mirror->header, value);
    }
    return headers;
}

static void send_round(struct tool_call *call, const json *continuation)
{
    struct arena *arena = call->arena;
    struct mcp_call *mcp = call->state;
    const struct mcp_remote_tool *remote = call->function->implementation;
    const struct mcp_relay *relay = call->caller->relay;
    json *params = json_new_object(arena);
    json_set_text(arena, params, "name", remote->name);
    json_set(arena, params, "arguments", call->arguments);
    json_merge(arena, params, continuation);
    if (call->trace) {
        json *shown = json_set_object(arena, call->trace, "request");
        json_set_text(arena, shown, "method", "tools/call");
        json_set_text(arena, shown, "url", mcp->session->client->url.text);
        json_set_text(arena, shown, "body", json_print(arena, params).data);
    }
    mcp->rounds++;
    mcp->rpc = (struct mcp_rpc){.arena = arena,
                                .session = mcp->session,
                                .method = "tools/call",
                                .params = params,
                                .stateless_headers = mirrored_headers(call, remote),
                                .is_write = call->function->is_write,
                                .on_progress = relay && relay->on_progress ? relay_progress : NULL,
                                .on_done = on_answered,
                                .user = call};
    mcp_rpc_start(&mcp->rpc);
}

void mcp_call_start(struct tool_call *call)
{
    struct mcp_call *mcp = call->state = ARENA_NEW(call->arena, struct mcp_call);
    mcp->session = mcp_session_for(call->arena, call->function->tool->state, call->runtime, call->caller);
    send_round(call, NULL);
}

void mcp_call_cancel(struct tool_call *call)
{
    struct mcp_call *mcp = call->state;
    mcp_rpc_cancel(&mcp->rpc);
    call->was_never_sent = !mcp->rpc.may_have_run && mcp->rounds == 1;
}
