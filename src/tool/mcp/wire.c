#include "tool/mcp/wire.h"

#include "base/clock.h"

enum { DRAIN_MS = 1000, MAX_QUOTED_BYTES = 300, MAX_REQUESTS_A_SECOND = 100 };

static const char *quote(struct mcp_wire *wire, struct slice text)
{
    return redact_excerpt(wire->arena, &wire->redactor, text, MAX_QUOTED_BYTES);
}

static bool is_message(const json *value)
{
    return json_get_text(value, "method") || json_get(value, "result") || json_is_object(json_get(value, "error"));
}

/* Each request of the server costs a POST of ours, and so a connection. */
static bool admit_request(struct mcp_wire *wire)
{
    int64_t now_ms = loop_now_ms(wire->session->runtime->loop);
    if (now_ms - wire->counted_since_ms >= SECOND_MS) {
        wire->counted_since_ms = now_ms;
        wire->request_count = 0;
    }
    if (++wire->request_count > MAX_REQUESTS_A_SECOND && !wire->error)
        wire->error = error_new(wire->arena, ERROR_TOO_LARGE, "the server sent more than %d requests in a second",
                                MAX_REQUESTS_A_SECOND);
    return !wire->error;
}

static void deliver(struct mcp_wire *wire, const json *message)
{
    bool is_request = json_get_text(message, "method") && json_get(message, "id");
    if (wire->listener.on_message && is_message(message) && (!is_request || admit_request(wire)))
        wire->listener.on_message(wire, message);
}

static void read_messages(struct mcp_wire *wire, struct slice text)
{
    struct arena *scratch = arena_new();
    json *parsed = NULL;
    struct error *fault = json_parse(scratch, text, JSON_LENIENT, &parsed);
    const json *value = fault ? NULL : redact_json(scratch, &wire->redactor, parsed);
    if (!wire->error && !is_message(json_is_array(value) ? json_at(value, 0) : value))
        wire->error = error_new(wire->arena, ERROR_BAD_REPLY, "the reply is %s. It begins: %s",
                                fault ? fault->message : "not a JSON-RPC message", quote(wire, text));
    wire->message_bytes = text.length;
    deliver(wire, value);
    JSON_EACH (member, json_is_array(value) ? value : NULL)
        deliver(wire, member.value);
    arena_free(scratch);
}

static bool on_event(void *data, const struct sse_event *event)
{
    struct mcp_wire *wire = data;
    buffer_truncate(&wire->last_event_id, 0);
    buffer_add_text(&wire->last_event_id, event->id);
    struct slice text = slice_trim(event->data);
    if (text_equal(event->name, "endpoint") && wire->listener.on_endpoint)
        wire->listener.on_endpoint(wire, text.data);
    else if (text_equal(event->name, "message") && text.length)
        read_messages(wire, text);
    return !wire->error;
}

static void read_head(struct mcp_wire *wire, const struct fetch_response *response)
{
    if (wire->status)
        return;
    wire->status = response->status;
    wire->session_id = text_copy(wire->arena, fetch_header(response, "Mcp-Session-Id"));
    wire->is_stream =
        text_equal(header_media_type(wire->arena, fetch_header(response, "Content-Type")), "text/event-stream");
}

static bool on_data(void *data, const struct fetch_response *response, struct slice bytes)
{
    struct mcp_wire *wire = data;
    read_head(wire, response);
    wire->received_bytes += bytes.length;
    bool is_too_large = wire->received_bytes > MCP_MAX_REPLY_BYTES && !(wire->is_endless && wire->is_stream);
    if (!is_too_large && wire->is_stream)
        is_too_large = sse_read(&wire->events, bytes) == SSE_TOO_LARGE;
    else if (!is_too_large)
        buffer_add(&wire->body, bytes);
    if (is_too_large)
        wire->error = error_new(wire->arena, ERROR_TOO_LARGE, "the reply is larger than the limit of %d bytes",
                                MCP_MAX_REPLY_BYTES);
    return !wire->error;
}

static void end(struct mcp_wire *wire)
{
    wire->has_ended = true;
    wire->listener.on_end(wire);
}

static void read_end(struct mcp_wire *wire, const struct fetch_response *response)
{
    if (!fetch_succeeded(response)) {
        wire->error = error_new(wire->arena, ERROR_HTTP_STATUS, "HTTP %d%s%s", response->status,
                                slice_trim(response->body).length ? ": " : "", quote(wire, response->body));
        read_messages(wire, response->body);
    } else if (wire->is_stream) {
        sse_finish(&wire->events);
    } else if (wire->status != 202 && slice_trim(buffer_slice(&wire->body)).length) {
        read_messages(wire, buffer_slice(&wire->body));
    }
}

static void on_fetched(void *data, const struct fetch_response *response, const struct error *failure)
{
    struct mcp_wire *wire = data;
    wire->fetch = NULL;
    if (!failure && auth_take_refusal(&wire->authorization, response))
        return;
    wire->was_sent = response->was_sent;
    wire->was_diverted = response->was_diverted;
    read_head(wire, response);
    if (failure)
        wire->error = error_copy(wire->arena, failure);
    else if (!wire->error)
        read_end(wire, response);
    buffer_free(&wire->body);
    redact_error(wire->arena, &wire->redactor, wire->error);
    end(wire);
}

static void on_authorized(void *data, struct error *error)
{
    struct mcp_wire *wire = data;
    struct mcp_session *session = wire->session;
    if ((wire->error = error_copy(wire->arena, error))) {
        end(wire);
        return;
    }
    if (wire->request.body.data && session->connection.dialect != MCP_STATELESS)
        mcp_session_remember_post(session, &wire->request);
    wire->fetch = fetch_start(session->runtime->fetcher, &wire->request);
}

static struct mcp_wire *new_wire(struct mcp_session *session, const char *method, const char *url, const char *accepted)
{
    struct arena *arena = arena_new();
    struct mcp_wire *wire = ARENA_NEW(arena, struct mcp_wire);
    *wire = (struct mcp_wire){.arena = arena,
                              .session = session,
                              .allowed_networks = networks_copy(arena, session->caller.allowed_networks),
                              .request = {.method = method,
                                          .url = text_copy(arena, url),
                                          .trust = GATE_CONFIGURED,
                                          .allowed_networks = &wire->allowed_networks,
                                          .ca_file = session->client->ca_file,
                                          .follows_redirects = true,
                                          .max_bytes = MCP_MAX_REPLY_BYTES,
                                          .on_data = on_data,
                                          .on_done = on_fetched,
                                          .user = wire},
                              .events = {MCP_MAX_REPLY_BYTES, on_event, wire},
                              .redactor.parent = session->client->tool->redactor};
    redactor_add(arena, &wire->redactor, session->caller.user_token);
    const struct mcp_connection *connection = &session->connection;
    headers_add(arena, &wire->request.headers, "Accept", accepted);
    if (connection->version)
        headers_add(arena, &wire->request.headers, "MCP-Protocol-Version", text_copy(arena, connection->version));
    if (connection->id)
        headers_add(arena, &wire->request.headers, "Mcp-Session-Id", text_copy(arena, connection->id));
    TAILQ_INSERT_TAIL(&session->wires, wire, link);
    return wire;
}

struct mcp_wire *mcp_wire_new_get(struct mcp_session *session)
{
    return new_wire(session, "GET", session->client->url.text, "text/event-stream");
}

static json *with_stateless_meta(struct arena *arena, const json *params)
{
    json *whole = json_new_object(arena);
    json_merge(arena, whole, params);
    json *meta = json_set_object(arena, whole, "_meta");
    json_merge(arena, meta, json_get(params, "_meta"));
    json_set_text(arena, meta, MCP_META("protocolVersion"), MCP_STATELESS_VERSION);
    json_set_object(arena, meta, MCP_META("clientCapabilities"));
    json_set(arena, meta, MCP_META("clientInfo"), mcp_implementation(arena));
    return whole;
}

struct mcp_wire *mcp_wire_new_post(struct mcp_session *session, const json *id, const char *method, const json *params)
{
    struct mcp_wire *wire =
        new_wire(session, "POST", session->connection.post_url, "application/json, text/event-stream");
    struct arena *arena = wire->arena;
    headers_add(arena, &wire->request.headers, "Content-Type", "application/json");
    if (session->connection.dialect == MCP_STATELESS) {
        headers_add(arena, &wire->request.headers, "Mcp-Method", method);
        params = with_stateless_meta(arena, params);
    }
    wire->request.body = json_print(arena, mcp_message(arena, id, method, params));
    return wire;
}

void mcp_wire_send(struct mcp_wire *wire, struct mcp_wire_listener listener)
{
    wire->listener = listener;
    wire->authorization = (struct auth_request){.arena = wire->arena,
                                                .tool = wire->session->client->tool,
                                                .runtime = wire->session->runtime,
                                                .caller = &wire->session->caller,
                                                .redactor = &wire->redactor,
                                                .request = &wire->request,
                                                .on_ready = on_authorized,
                                                .user = wire};
    auth_apply(&wire->authorization);
}

bool mcp_wire_close(struct mcp_wire *wire)
{
    if (!wire)
        return false;
    bool was_sent = fetch_cancel(wire->fetch) || wire->was_sent;
    auth_cancel(&wire->authorization);
    timer_close(&wire->drain_limit);
    sse_reader_free(&wire->events);
    buffer_free(&wire->body);
    buffer_free(&wire->last_event_id);
    TAILQ_REMOVE(&wire->session->wires, wire, link);
    arena_free(wire->arena);
    return was_sent;
}

static void close_drained(void *wire)
{
    mcp_wire_close(wire);
}

static void on_drained(struct mcp_wire *wire)
{
    timer_start(&wire->drain_limit, wire->session->runtime->loop, 0, close_drained, wire);
}

void mcp_wire_drain(struct mcp_wire *wire)
{
    if (!wire || !wire->fetch) {
        mcp_wire_close(wire);
        return;
    }
    wire->listener = (struct mcp_wire_listener){.on_end = on_drained};
    timer_start(&wire->drain_limit, wire->session->runtime->loop, DRAIN_MS, close_drained, wire);
}
