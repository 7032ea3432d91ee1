#include "tool/mcp/rpc.h"

#include "tool/mcp/handshake.h"
#include "tool/mcp/wire.h"

#include <string.h>
#include <sys/param.h>

enum { MIN_RESUMPTION_DELAY_MS = 100, MAX_QUOTED_BYTES = 2000 };

static void advance(void *data);

static void advance_later(struct mcp_rpc *rpc)
{
    task_defer(&rpc->next_step, rpc->session->runtime->loop, advance, rpc);
}

static void deactivate(struct mcp_rpc *rpc)
{
    rpc->is_active = false;
    rpc->wire = NULL;
    task_cancel(&rpc->next_step);
    timer_close(&rpc->resumption);
    TAILQ_REMOVE(&rpc->session->rpcs, rpc, link);
}

static void finish(struct mcp_rpc *rpc, const json *result, const struct error *error)
{
    struct error *copy = error_copy(rpc->arena, error);
    rpc->session_id = rpc->wire ? text_copy(rpc->arena, rpc->wire->session_id) : NULL;
    mcp_wire_drain(rpc->wire);
    deactivate(rpc);
    rpc->on_done(rpc->user, result, copy);
}

/* A wire has taken out its own secrets, but the request may have carried a newer token than a lasting stream did. */
static void take_response(struct mcp_rpc *rpc, const struct mcp_wire *source, const json *response)
{
    if (!rpc->response) {
        rpc->response = json_clone(
            rpc->arena, source == rpc->wire ? response : redact_json(rpc->arena, &rpc->wire->redactor, response));
        rpc->response_bytes = source->message_bytes;
    }
    advance_later(rpc);
}

static struct mcp_rpc *find_sent(const struct mcp_session *session, const json *id)
{
    struct mcp_rpc *rpc;
    TAILQ_FOREACH (rpc, &session->rpcs, link)
        if (rpc->wire && rpc->id && json_equal(rpc->id, id))
            break;
    return rpc;
}

/* We declare no capabilities, so ping is all that a server may ask. */
static void answer_request(struct mcp_session *session, const json *id, const char *method)
{
    struct arena *scratch = arena_new();
    json *pong = mcp_message(scratch, id, NULL, NULL);
    json_set_object(scratch, pong, "result");
    mcp_session_tell(session, text_equal(method, "ping") ? pong
                                                         : mcp_error_message(scratch, id, MCP_METHOD_NOT_FOUND,
                                                                             "this client only calls tools", NULL));
    arena_free(scratch);
}

void mcp_rpcs_receive(struct mcp_wire *wire, const json *message)
{
    struct mcp_session *session = wire->session;
    const char *method = json_get_text(message, "method");
    const json *id = json_get(message, "id"), *params = json_get(message, "params");
    struct mcp_rpc *rpc;
    if (!method) {
        if (id && (rpc = find_sent(session, id)))
            take_response(rpc, wire, message);
    } else if (id) {
        answer_request(session, id, method);
    } else if (text_equal(method, "notifications/tools/list_changed")) {
        session->has_changed_tools = true;
    } else if (text_equal(method, "notifications/progress") && (id = json_get(params, "progressToken"))) {
        if ((rpc = find_sent(session, id)) && rpc->on_progress && !rpc->response)
            rpc->on_progress(rpc->user, params);
    }
}

/* A server that could not read a request refuses it with no id. */
static void on_message(struct mcp_wire *wire, const json *message)
{
    struct mcp_rpc *rpc = wire->listener.user;
    if (json_get_text(message, "method"))
        mcp_rpcs_receive(wire, message);
    else if (json_get(message, "error") || (rpc->id && json_equal(rpc->id, json_get(message, "id"))))
        take_response(rpc, wire, message);
}

static void on_wire_end(struct mcp_wire *wire)
{
    advance_later(wire->listener.user);
}

static const json *params_of(struct mcp_rpc *rpc)
{
    if (!rpc->on_progress)
        return rpc->params;
    json *params = json_copy(rpc->arena, rpc->params);
    json_set(rpc->arena, json_set_object(rpc->arena, params, "_meta"), "progressToken", rpc->id);
    return params;
}

static void send_request(struct mcp_rpc *rpc)
{
    struct mcp_session *session = rpc->session;
    rpc->dialect = session->connection.dialect;
    rpc->generation = session->generation;
    rpc->id = rpc->is_notification ? NULL : json_new_integer(rpc->arena, ++session->last_id);
    struct mcp_wire *wire = rpc->wire = mcp_wire_new_post(session, rpc->id, rpc->method, params_of(rpc));
    wire->request.is_write = rpc->is_write;
    if (rpc->dialect == MCP_STATELESS)
        LIST_EACH (header, rpc->stateless_headers.list)
            headers_add(wire->arena, &wire->request.headers, header->name, text_copy(wire->arena, header->value));
    mcp_wire_send(wire, (struct mcp_wire_listener){on_message, NULL, on_wire_end, rpc});
}

static void send_again(struct mcp_rpc *rpc)
{
    mcp_wire_close(rpc->wire);
    rpc->wire = NULL;
    rpc->response = rpc->refusal = NULL;
    rpc->error = NULL;
    rpc->was_resent = true;
    rpc->is_resumed = rpc->has_lost_stream = false;
    advance_later(rpc);
}

static void resume(void *data)
{
    struct mcp_rpc *rpc = data;
    struct mcp_wire *broken = rpc->wire;
    if (rpc->generation != rpc->session->generation) {
        advance_later(rpc);
        return;
    }
    struct mcp_wire *wire = rpc->wire = mcp_wire_new_get(rpc->session);
    headers_add(wire->arena, &wire->request.headers, "Last-Event-ID",
                text_copy(wire->arena, buffer_text(&broken->last_event_id)));
    wire->events.retry_ms = broken->events.retry_ms;
    buffer_add(&wire->events.id, buffer_slice(&broken->last_event_id));
    buffer_add(&wire->last_event_id, buffer_slice(&broken->last_event_id));
    wire->received_bytes = broken->received_bytes;
    mcp_wire_close(broken);
    rpc->is_resumed = true;
    mcp_wire_send(wire, (struct mcp_wire_listener){on_message, NULL, on_wire_end, rpc});
}

/* The specification says 404, but many servers refuse an unknown session, or a dialect that they have dropped, with
 * 400. */
static bool has_lost_session(const struct mcp_rpc *rpc)
{
    const struct mcp_wire *wire = rpc->wire;
    int64_t code = json_get_integer(rpc->refusal, "code");
    if (rpc->is_handshake || rpc->is_resumed || wire->was_diverted || !wire->error || code == MCP_HEADER_MISMATCH)
        return false;
    const char *text = wire->error->message;
    return wire->status == 404 ||
           (wire->status == 400 && (strcasestr(text, "session") || strcasestr(text, "initializ") ||
                                    strcasestr(text, "protocol version") || code == MCP_UNSUPPORTED_VERSION));
}

static struct error *explain_refusal(struct mcp_rpc *rpc)
{
    const char *text = text_excerpt(rpc->arena, json_slice(json_get(rpc->refusal, "message")), MAX_QUOTED_BYTES);
    return error_new(rpc->arena, ERROR_TOOL_FAILED, "the server refused %s: %s (JSON-RPC error %lld)", rpc->method,
                     text, (long long)json_get_integer(rpc->refusal, "code"));
}

/* Only a request that changes nothing may be sent again when its answer is lost. */
static void recover_lost_answer(struct mcp_rpc *rpc, const struct error *cause)
{
    struct mcp_wire *wire = rpc->wire;
    bool is_broken = cause->code == ERROR_NETWORK;
    if (is_broken && rpc->dialect == MCP_STREAMABLE && wire->is_stream && wire->last_event_id.length &&
        rpc->generation == rpc->session->generation && !rpc->is_handshake)
        timer_start(&rpc->resumption, rpc->session->runtime->loop, MAX(wire->events.retry_ms, MIN_RESUMPTION_DELAY_MS),
                    resume, rpc);
    else if (is_broken && !rpc->is_write && !rpc->was_resent && !rpc->is_handshake)
        send_again(rpc);
    else
        finish(rpc, NULL, cause);
}

static void conclude_unanswered(struct mcp_rpc *rpc)
{
    struct mcp_wire *wire = rpc->wire;
    if (rpc->is_resumed && (wire->status >= 300 || (wire->error && !wire->was_sent)))
        recover_lost_answer(rpc, error_new(rpc->arena, ERROR_NETWORK, "the stream broke, and cannot be resumed: %s",
                                           wire->error->message));
    else if (wire->error && wire->was_sent)
        recover_lost_answer(rpc, wire->error);
    else if (wire->error || rpc->is_notification)
        finish(rpc, NULL, wire->error);
    else if (rpc->dialect != MCP_SSE)
        recover_lost_answer(rpc, error_new(rpc->arena, wire->is_stream ? ERROR_NETWORK : ERROR_BAD_REPLY,
                                           "the server's reply (HTTP %d) ended with no answer to %s", wire->status,
                                           rpc->method));
    else if (rpc->has_lost_stream)
        recover_lost_answer(rpc, rpc->error);
}

static void conclude(struct mcp_rpc *rpc)
{
    struct mcp_wire *wire = rpc->wire;
    rpc->status = wire->status;
    rpc->refusal = json_is_object(json_get(rpc->response, "error")) ? json_get(rpc->response, "error") : NULL;
    bool was_refused = wire->status >= 300 && wire->status < 500 && !wire->was_diverted;
    rpc->may_have_run = rpc->is_resumed || ((wire->was_sent || !wire->has_ended) && !was_refused);
    if (has_lost_session(rpc) && !rpc->was_resent) {
        if (rpc->generation == rpc->session->generation) {
            mcp_session_disconnect(rpc->session, NULL);
            rpc->session->has_changed_tools = true;
        }
        send_again(rpc);
    } else if (rpc->response && !(rpc->is_resumed && wire->status >= 300)) {
        finish(rpc, json_get(rpc->response, "result"),
               !rpc->refusal         ? NULL
               : wire->status >= 300 ? wire->error
                                     : explain_refusal(rpc));
    } else {
        conclude_unanswered(rpc);
    }
}

static void advance(void *data)
{
    struct mcp_rpc *rpc = data;
    if (rpc->wire) {
        if (rpc->response || rpc->wire->has_ended)
            conclude(rpc);
    } else if (rpc->error) {
        finish(rpc, NULL, rpc->error);
    } else if (rpc->is_handshake || rpc->session->connection.is_ready) {
        send_request(rpc);
    } else {
        mcp_handshake_start(rpc->session);
    }
}

void mcp_rpc_start(struct mcp_rpc *rpc)
{
    rpc->is_active = true;
    TAILQ_INSERT_TAIL(&rpc->session->rpcs, rpc, link);
    advance_later(rpc);
}

void mcp_rpc_cancel(struct mcp_rpc *rpc)
{
    if (!rpc->is_active)
        return;
    rpc->may_have_run = mcp_wire_close(rpc->wire) || rpc->is_resumed;
    deactivate(rpc);
    /* In the stateless dialect, closing the request has said it. */
    if (!rpc->may_have_run || rpc->is_handshake || rpc->dialect == MCP_STATELESS ||
        rpc->generation != rpc->session->generation)
        return;
    json *params = json_new_object(rpc->arena);
    json_set(rpc->arena, params, "requestId", rpc->id);
    mcp_session_tell(rpc->session, mcp_message(rpc->arena, NULL, "notifications/cancelled", params));
}

void mcp_rpcs_release(struct mcp_session *session, const struct error *error)
{
    struct mcp_rpc *rpc;
    TAILQ_FOREACH (rpc, &session->rpcs, link) {
        if (!rpc->wire) {
            rpc->error = error_copy(rpc->arena, error);
            advance_later(rpc);
        }
    }
}

void mcp_rpcs_lose_stream(struct mcp_session *session, const struct error *cause)
{
    struct mcp_rpc *rpc;
    TAILQ_FOREACH (rpc, &session->rpcs, link) {
        if (rpc->wire && rpc->dialect == MCP_SSE && !rpc->has_lost_stream) {
            rpc->has_lost_stream = true;
            rpc->error = cause ? error_copy(rpc->arena, cause)
                               : error_new(rpc->arena, ERROR_NETWORK, "the server's stream ended with no answer to %s",
                                           rpc->method);
            advance_later(rpc);
        }
    }
}
