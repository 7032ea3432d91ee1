/* An agent's functions as MCP tools. */
#include "api/mcp/mcp_message.h"
#include "base/log.h"
#include "tool/mcp/mirror.h"
#include "tool/mcp/result.h"

static void open_tools(struct mcp_message *message, const char *wanted, void (*on_ready)(void *message))
{
    message->toolset = (struct toolset){.arena = message->request->arena,
                                        .runtime = message->request->api->options.runtime,
                                        .tools = message->agent->tools,
                                        .caller = &message->caller,
                                        .lacks_approver = true,
                                        .wanted = wanted,
                                        .on_ready = on_ready,
                                        .user = message};
    toolset_open(&message->toolset);
}

static void on_listed(void *data)
{
    struct mcp_message *message = data;
    struct arena *arena = message->request->arena;
    for (const struct error *failure = message->toolset.failures; failure; failure = failure->next)
        log_warning("/mcp/%s: %s", message->agent->responder.name, failure->message);
    json *result = json_new_object(arena), *tools = json_set_array(arena, result, "tools");
    LIST_EACH (function, message->toolset.functions.list) {
        json *tool = json_push(arena, tools, json_new_object(arena));
        json_set_text(arena, tool, "name", (*function)->signature.name);
        json_set(arena, tool, "description", json_new_slice(arena, slice_of((*function)->signature.description)));
        json_set(arena, tool, "inputSchema", (*function)->signature.parameters);
        json_set_boolean(arena, json_set_object(arena, tool, "annotations"), "readOnlyHint", !(*function)->is_write);
    }
    mcp_message_succeed_cacheable(message, result);
}

void mcp_tools_list(struct mcp_message *message)
{
    if (json_is_nothing(json_get(message->params, "cursor")))
        open_tools(message, NULL, on_listed);
    else
        mcp_message_fail(message, 200, MCP_INVALID_PARAMS, "this cursor is not known; the list has one page");
}

static void report_failure(struct mcp_message *message, const struct error *error)
{
    struct arena *arena = message->request->arena;
    json *result =
        mcp_result_of_text(arena, slice_of(text_format(arena, "%s: %s", error_code_name(error->code), error->message)));
    json_set_boolean(arena, result, "isError", true);
    mcp_message_succeed(message, result);
}

static json *describe_result(struct arena *arena, const json *value)
{
    struct slice text = json_is_string(value) ? json_slice(json_clone(arena, value)) : json_print(arena, value);
    json *result = mcp_result_of_text(arena, text);
    if (json_is_object(value))
        json_set(arena, result, "structuredContent", json_new_raw(arena, text));
    return result;
}

static void on_called(void *data, const struct tool_outcome *outcome)
{
    struct mcp_message *message = data;
    message->dispatch = NULL;
    /* There is no conversation whose log would keep the trace of a change. */
    if (message->function->is_write)
        log_info("/mcp/%s: the key %s called %s: %s", message->agent->responder.name,
                 message->request->credential.key_id, message->function->signature.name,
                 outcome->error ? error_code_name(outcome->error->code) : "ok");
    if (outcome->error)
        report_failure(message, outcome->error);
    else if (message->relay.is_verbatim && json_get(outcome->result, "content")) /* the cap has not changed it */
        mcp_message_succeed(message, json_clone(message->request->arena, outcome->result));
    else
        mcp_message_succeed(message, describe_result(message->request->arena, outcome->result));
}

static const json *progress_token(const struct mcp_message *message)
{
    return json_pointer(message->params, "/_meta/progressToken");
}

static void on_progress(struct mcp_relay *relay, const json *params)
{
    struct mcp_message *message = CONTAINER_OF(relay, struct mcp_message, relay);
    struct arena *scratch = arena_new();
    json *ours = json_copy(scratch, params);
    json_set(scratch, ours, "progressToken", progress_token(message));
    json_remove(ours, "_meta");
    message->on_notification(message, mcp_message(scratch, NULL, "notifications/progress", ours));
    arena_free(scratch);
}

/* A schema whose annotations are faulty binds no client to anything. */
static const char *find_mismatched_header(const struct mcp_message *message, const json *arguments)
{
    struct arena *arena = message->request->arena;
    struct mcp_mirrors mirrors = {0};
    if (!message->is_stateless || mcp_mirrors_find(arena, message->function->signature.parameters, &mirrors))
        return NULL;
    LIST_EACH (mirror, mirrors.list)
        if (!mcp_mirror_matches(arena, request_header(message->request, mirror->header),
                                json_pointer(arguments, mirror->pointer)))
            return mirror->header;
    return NULL;
}

static void on_found(void *data)
{
    struct mcp_message *message = data;
    struct arena *arena = message->request->arena;
    const json *arguments = json_get(message->params, "arguments");
    struct error *error = toolset_find(&message->toolset, &message->function);
    const char *header = error ? NULL : find_mismatched_header(message, arguments);
    if (error) {
        mcp_message_fail(message, 200, MCP_INVALID_PARAMS, error->message);
    } else if (header) {
        mcp_message_fail(message, 400, MCP_HEADER_MISMATCH,
                         text_format(arena, "the header %s is missing, or differs from its argument", header));
    } else {
        message->dispatch = dispatch_start(
            &(struct dispatch_request){.runtime = message->toolset.runtime,
                                       .function = message->function,
                                       .arguments = json_is_nothing(arguments) ? json_new_object(arena) : arguments,
                                       .caller = &message->caller,
                                       .on_done = on_called,
                                       .user = message});
        if (message->is_abandoned)
            dispatch_interrupt(message->dispatch);
    }
}

void mcp_tools_call(struct mcp_message *message)
{
    const char *name = json_get_text(message->params, "name");
    const json *arguments = json_get(message->params, "arguments");
    message->relay.on_progress = message->on_notification && progress_token(message) ? on_progress : NULL;
    message->caller.relay = &message->relay;
    if (name && (json_is_nothing(arguments) || json_is_object(arguments)))
        open_tools(message, name, on_found);
    else
        mcp_message_fail(message, 200, MCP_INVALID_PARAMS, "a call needs a name, and its arguments are an object");
}
