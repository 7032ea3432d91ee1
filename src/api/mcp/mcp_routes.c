/* An agent's tools as an MCP server, over Streamable HTTP. Nothing is kept from one request to the next. */
#include "api/core/access.h"
#include "api/core/customer.h"
#include "api/mcp/mcp_message.h"
#include "conversation/context.h"
#include "net/sse.h"
#include "net/url.h"

#include <string.h>

enum { MAX_BATCH_MESSAGES = 100 };

static const char schemas[] = "McpResponse:\n"
                              "  description: A JSON-RPC response, or for a batch an array of them.\n"
                              "  type: [object, array]\n";

/* One POST: a message, or the batch that revision 2025-03-26 allows. */
struct post {
    struct mcp_message *messages;
    size_t count, unanswered;
    json *responses; /* NULL unless it is a batch */
    bool is_streaming;
};

/* The reply becomes a stream only when there is something to say before the answer. */
static void send_event(struct mcp_message *message, const json *content)
{
    struct post *post = message->request->state;
    if (!post->is_streaming)
        exchange_begin(message->request->exchange, 200, "text/event-stream");
    post->is_streaming = true;
    struct arena *scratch = arena_new();
    struct buffer event = {.arena = scratch};
    sse_write(&event, 0, "message", json_print(scratch, content));
    exchange_write(message->request->exchange, buffer_slice(&event));
    arena_free(scratch);
}

/* Progress is worth nothing to a client that has yet to read what came before. */
static void send_notification(struct mcp_message *message, const json *content)
{
    if (!exchange_is_congested(message->request->exchange))
        send_event(message, content);
}

static void release_batch(struct request *request)
{
    struct post *post = request->state;
    bool has_responses = json_count(post->responses);
    if (!--post->unanswered)
        request_reply(request, has_responses ? 200 : 202, has_responses ? post->responses : NULL);
}

static void on_answer(struct mcp_message *message, int status, const json *response)
{
    struct request *request = message->request;
    struct post *post = request->state;
    if (post->responses) {
        json_push(request->arena, post->responses, response);
        release_batch(request);
    } else if (post->is_streaming) {
        send_event(message, response);
        exchange_end(request->exchange);
    } else {
        request_reply(request, status, response);
    }
}

static void on_disconnect(struct exchange *exchange)
{
    const struct post *post = ((struct request *)exchange->user)->state;
    for (size_t i = 0; i < post->count; i++)
        mcp_message_abandon(&post->messages[i]);
}

static void handle_messages(struct request *request, const struct mcp_message *common, const json *body)
{
    struct arena *arena = request->arena;
    struct post *post = request->state = ARENA_NEW(arena, struct post);
    post->count = json_is_array(body) ? json_count(body) : 1;
    post->messages = ARENA_ARRAY(arena, struct mcp_message, post->count);
    for (size_t i = 0; i < post->count; i++) {
        post->messages[i] = *common;
        post->messages[i].body = json_is_array(body) ? json_at(body, i) : body;
    }
    request->exchange->on_disconnect = on_disconnect;
    if (!json_is_array(body)) {
        const char *accepted = request_header(request, "Accept");
        post->messages->on_notification = accepted && strstr(accepted, "text/event-stream") ? send_notification : NULL;
        mcp_message_handle(post->messages);
        return;
    }
    /* The one more keeps the request alive through the loop, though every message may be answered at once. */
    post->unanswered = post->count + 1;
    post->responses = json_new_array(arena);
    for (size_t i = 0; i < post->count; i++)
        mcp_message_handle(&post->messages[i]);
    release_batch(request);
}

/* A key's own list has been checked. Origin is not compared with Host, since DNS rebinding makes the two agree. */
static struct error *check_origin(struct request *request)
{
    const char *origin = request_header(request, "Origin");
    if (!origin || json_get(request->credential.key_details, "origins"))
        return NULL;
    struct url url;
    struct address address;
    if (!url_parse(request->arena, origin, &url) &&
        (text_equal(url.host, "localhost") || (address_parse(url.host, &address) && address_is_loopback(&address)))) {
        access_allow_origin(request);
        return NULL;
    }
    return error_new(request->arena, ERROR_FORBIDDEN,
                     "pages on %s may not use this key; list that origin in the key's origins",
                     text_excerpt(request->arena, slice_of(origin), 200));
}

static struct error *find_agent(struct request *request, const json *groups, const struct agent **out)
{
    struct arena *arena = request->arena;
    const char *name = request_path_part(request, "agent");
    const struct responder *responder = NULL;
    struct error *error = access_check_agent(request, name);
    if (error || (error = responder_look_up(arena, &request->snapshot->catalog, name, groups, &responder)))
        return error;
    *out = CONTAINER_OF(responder, const struct agent, responder);
    return responder->class == &agent_class
               ? NULL
               : error_new(arena, ERROR_NOT_FOUND, "\"%s\" is not an agent, and has no tools", name);
}

static struct caller identify_caller(struct request *request, const json *customer)
{
    struct conversation_row row = {.customer_id = json_get_text(customer, "customer_id")};
    struct caller caller = context_caller(request->arena, settings_of(&request->snapshot->catalog), &row, NULL);
    caller.attempter.customer_id = row.customer_id;
    caller.user_token = request_header(request, "X-User-Token");
    return caller;
}

static void refuse_body(struct request *request, enum mcp_code code, const char *text)
{
    request_reply(request, 400, mcp_error_message(request->arena, NULL, code, text, NULL));
}

static void post_message(struct request *request)
{
    struct arena *arena = request->arena;
    struct mcp_message common = {.request = request, .on_answer = on_answer};
    json *body, *customer = json_new_object(arena);
    struct error *error = check_origin(request);
    if (error || (error = customer_read_headers(request, customer)) ||
        (error = find_agent(request, json_get(customer, "groups"), &common.agent))) {
        request_fail(request, error);
        return;
    }
    common.caller = identify_caller(request, customer);
    if ((error = json_parse(arena, request->exchange->body, JSON_STRICT, &body)))
        refuse_body(request, MCP_PARSE_ERROR, error_describe(arena, error));
    else if (json_is_array(body) && (!json_count(body) || json_count(body) > MAX_BATCH_MESSAGES))
        refuse_body(request, MCP_INVALID_REQUEST,
                    text_format(arena, "a batch holds 1 to %d messages", MAX_BATCH_MESSAGES));
    else
        handle_messages(request, &common, body);
}

static const struct route routes[] = {
    {"POST", "/mcp/{agent}", "Use an agent's tools over the Model Context Protocol", post_message, .scope = SCOPE_WRITE,
     .is_raw = true, .reply = "McpResponse", .may_stream = true},
};

const struct route_group mcp_routes = {routes, COUNT_OF(routes), schemas};
