#include "tool/mcp/handshake.h"

#include "base/clock.h"
#include "tool/mcp/rpc.h"
#include "tool/mcp/wire.h"

#include <string.h>

enum { WATCH_INTERVAL_MS = 30 * SECOND_MS, MAX_SESSION_ID_BYTES = 8192 };

struct mcp_handshake {
    struct arena *arena;
    struct mcp_session *session;
    struct mcp_rpc rpc;
    bool is_guess; /* it began with the dialect of the last time, which the server may have dropped */
    bool has_rediscovered;
    struct error *refusal; /* why Streamable HTTP was given up for HTTP+SSE */
    struct timer deadline;
    struct task next_step;
    const char *endpoint;
};

static void discover(struct mcp_handshake *handshake);

void mcp_handshake_cancel(struct mcp_session *session)
{
    struct mcp_handshake *handshake = session->handshake;
    if (!handshake)
        return;
    session->handshake = NULL;
    mcp_rpc_cancel(&handshake->rpc);
    task_cancel(&handshake->next_step);
    timer_close(&handshake->deadline);
    arena_free(handshake->arena);
}

static void conclude(struct mcp_handshake *handshake, const struct error *error)
{
    struct mcp_session *session = handshake->session;
    mcp_rpc_cancel(&handshake->rpc);
    mcp_rpcs_release(session, error);
    if (error) {
        mcp_session_disconnect(session, NULL);
    } else {
        session->connection.is_ready = true;
        session->client->dialect = session->connection.dialect;
        mcp_watch_changes(session);
    }
    mcp_handshake_cancel(session);
}

static void try_dialect(struct mcp_session *session, enum mcp_dialect dialect)
{
    mcp_session_disconnect(session, NULL);
    session->connection =
        (struct mcp_connection){.arena = arena_new(), .dialect = dialect, .post_url = session->client->url.text};
}

static void ask(struct mcp_handshake *handshake, const char *method, const json *params,
                void (*on_done)(void *handshake, const json *result, struct error *error))
{
    handshake->rpc = (struct mcp_rpc){.arena = handshake->arena,
                                      .session = handshake->session,
                                      .method = method,
                                      .params = params,
                                      .is_notification = text_starts_with(method, "notifications/"),
                                      .is_handshake = true,
                                      .on_done = on_done,
                                      .user = handshake};
    mcp_rpc_start(&handshake->rpc);
}

static bool announces_changes(const json *result)
{
    return json_is_true(json_pointer(result, "/capabilities/tools/listChanged"));
}

/* As against a server that is down, busy, or wants other credentials: no other dialect would fare better there. */
static bool may_be_wrong_dialect(const struct error *error, int status)
{
    bool is_answer = error->code == ERROR_HTTP_STATUS || error->code == ERROR_TOOL_FAILED ||
                     error->code == ERROR_BAD_REPLY || status == 200;
    return is_answer && status != 401 && status != 403 && status != 429 && status < 502;
}

static void give_up(struct mcp_handshake *handshake, const struct error *error, int status)
{
    if (handshake->is_guess && may_be_wrong_dialect(error, status)) {
        handshake->is_guess = false;
        discover(handshake);
    } else {
        conclude(handshake, error);
    }
}

static void on_acknowledged(void *data, [[maybe_unused]] const json *result, struct error *error)
{
    struct mcp_handshake *handshake = data;
    /* Some servers answer a notification with a body that means nothing. */
    conclude(handshake, handshake->rpc.status / 100 == 2 ? NULL : error);
}

static struct error *accept_terms(struct mcp_handshake *handshake, const json *result)
{
    struct mcp_connection *connection = &handshake->session->connection;
    const char *version = json_get_text(result, "protocolVersion");
    struct slice id = slice_of(handshake->rpc.session_id);
    if (!mcp_is_handshake_version(version))
        return error_new(handshake->arena, ERROR_BAD_REPLY,
                         "the server answers initialize with the unknown protocol version \"%s\"",
                         text_excerpt(handshake->arena, slice_of(version), 40));
    if (id.length > MAX_SESSION_ID_BYTES)
        return error_new(handshake->arena, ERROR_BAD_REPLY, "the server's session id is over %d bytes",
                         MAX_SESSION_ID_BYTES);
    connection->version = text_copy(connection->arena, version);
    connection->id = id.length ? slice_copy(connection->arena, id) : NULL;
    connection->announces_changes = announces_changes(result);
    return NULL;
}

static void open_sse(struct mcp_handshake *handshake);

static void on_initialized(void *data, const json *result, struct error *error)
{
    struct mcp_handshake *handshake = data;
    int status = handshake->rpc.status;
    bool may_be_sse = handshake->session->connection.dialect == MCP_STREAMABLE && !handshake->is_guess;
    if (error && may_be_sse && (status == 400 || status == 404 || status == 405)) {
        handshake->refusal = error;
        open_sse(handshake);
    } else if (error || (error = accept_terms(handshake, result))) {
        give_up(handshake, error, status);
    } else {
        ask(handshake, "notifications/initialized", NULL, on_acknowledged);
    }
}

static void initialize(struct mcp_handshake *handshake)
{
    json *params = json_new_object(handshake->arena);
    json_set_text(handshake->arena, params, "protocolVersion", MCP_NEWEST_HANDSHAKE_VERSION);
    json_set_object(handshake->arena, params, "capabilities");
    json_set(handshake->arena, params, "clientInfo", mcp_implementation(handshake->arena));
    ask(handshake, "initialize", params, on_initialized);
}

/* Credentials go with every POST, so the stream may not send them elsewhere. */
static void use_endpoint(void *data)
{
    struct mcp_handshake *handshake = data;
    struct mcp_session *session = handshake->session;
    const struct url *configured = &session->client->url;
    struct url url;
    struct error *error =
        error_prefix(handshake->arena, url_resolve(handshake->arena, configured->text, handshake->endpoint, &url),
                     "the stream's endpoint");
    if (!error && !text_equal(url.origin, configured->origin))
        error = error_new(handshake->arena, ERROR_BLOCKED_ADDRESS,
                          "the stream's endpoint is on another origin, %s, which is refused", url.origin);
    if (error) {
        redact_error(handshake->arena, &session->connection.stream->redactor, error);
        conclude(handshake, error);
    } else {
        session->connection.post_url = text_copy(session->connection.arena, url.text);
        initialize(handshake);
    }
}

static void on_endpoint(struct mcp_wire *wire, const char *reference)
{
    struct mcp_handshake *handshake = wire->session->handshake;
    if (!handshake || handshake->endpoint)
        return;
    handshake->endpoint = slice_copy(handshake->arena, slice_trim(slice_of(reference)));
    task_defer(&handshake->next_step, wire->session->runtime->loop, use_endpoint, handshake);
}

static void fail_without_stream(struct mcp_handshake *handshake, const struct mcp_wire *stream)
{
    struct arena *arena = handshake->arena;
    struct error *error = stream->error
                              ? error_copy(arena, stream->error)
                              : error_new(arena, ERROR_BAD_REPLY, "the server's stream ended before the handshake did");
    bool is_refused = !handshake->endpoint && may_be_wrong_dialect(error, stream->status);
    if (is_refused && handshake->refusal)
        error = error_new(arena, handshake->refusal->code, "no MCP server answers at this url: %s",
                          handshake->refusal->message);
    else if (is_refused && !handshake->is_guess)
        error->message =
            text_format(arena, "%s; if the server speaks Streamable HTTP, set transport: http", error->message);
    mcp_rpc_cancel(&handshake->rpc);
    task_cancel(&handshake->next_step);
    give_up(handshake, error, stream->status);
}

static void drop_stream(void *data)
{
    struct mcp_session *session = data;
    struct mcp_wire *stream = session->connection.stream;
    if (session->handshake) {
        fail_without_stream(session->handshake, stream);
        return;
    }
    /* A stream that breaks may mean a server that has restarted, or is down. */
    session->has_changed_tools |= stream->status / 100 == 2 && stream->error;
    if (session->connection.dialect == MCP_SSE) {
        mcp_session_disconnect(session, stream->error);
    } else {
        session->connection.stream = NULL;
        session->connection.announces_changes = stream->status < 400 || stream->status >= 500;
        mcp_wire_close(stream);
    }
}

static void on_stream_end(struct mcp_wire *wire)
{
    task_defer(&wire->session->stream_end, wire->session->runtime->loop, drop_stream, wire->session);
}

static void open_stream(struct mcp_session *session, struct mcp_wire *wire)
{
    session->connection.stream = wire;
    wire->is_endless = true;
    mcp_wire_send(wire, (struct mcp_wire_listener){mcp_rpcs_receive, on_endpoint, on_stream_end});
}

static void open_sse(struct mcp_handshake *handshake)
{
    handshake->endpoint = NULL;
    try_dialect(handshake->session, MCP_SSE);
    open_stream(handshake->session, mcp_wire_new_get(handshake->session));
}

void mcp_watch_changes(struct mcp_session *session)
{
    struct mcp_connection *connection = &session->connection;
    int64_t now_ms = loop_now_ms(session->runtime->loop);
    if (!connection->is_ready || !connection->announces_changes || connection->stream || session->is_personal ||
        now_ms < connection->next_watch_at_ms)
        return;
    connection->next_watch_at_ms = now_ms + WATCH_INTERVAL_MS;
    if (connection->dialect != MCP_STATELESS) {
        open_stream(session, mcp_wire_new_get(session));
        return;
    }
    struct arena *scratch = arena_new();
    json *params = json_new_object(scratch);
    json_set_boolean(scratch, json_set_object(scratch, params, "notifications"), "toolsListChanged", true);
    open_stream(session, mcp_wire_new_post(session, json_new_integer(scratch, ++session->last_id),
                                           "subscriptions/listen", params));
    arena_free(scratch);
}

static void on_discovered(void *data, const json *result, struct error *error)
{
    struct mcp_handshake *handshake = data;
    struct mcp_session *session = handshake->session;
    if (!error && json_has_text(json_get(result, "supportedVersions"), MCP_STATELESS_VERSION)) {
        session->connection.announces_changes = announces_changes(result);
        conclude(handshake, NULL);
    } else if (!handshake->has_rediscovered &&
               json_has_text(json_pointer(handshake->rpc.refusal, "/data/supported"), MCP_STATELESS_VERSION)) {
        handshake->has_rediscovered = true;
        discover(handshake);
    } else if (error && !may_be_wrong_dialect(error, handshake->rpc.status)) {
        conclude(handshake, error);
    } else {
        try_dialect(session, MCP_STREAMABLE);
        initialize(handshake);
    }
}

static void discover(struct mcp_handshake *handshake)
{
    try_dialect(handshake->session, MCP_STATELESS);
    handshake->session->connection.version = MCP_STATELESS_VERSION;
    ask(handshake, "server/discover", NULL, on_discovered);
}

struct error *mcp_handshake_explain_silence(struct arena *arena, const struct mcp_session *session, int64_t waited_ms)
{
    const struct mcp_handshake *handshake = session->handshake;
    const char *hint = "";
    if (handshake && session->connection.dialect == MCP_SSE && !handshake->endpoint)
        hint = ". Its stream sent no endpoint event: check the url, and try transport: http";
    else if (handshake && handshake->rpc.wire && handshake->rpc.wire->is_stream)
        hint = ". It opened a stream but sent no answer there: try transport: sse";
    return error_new(arena, ERROR_TIMEOUT, "timed out: %s did not answer within %s%s", session->client->url.origin,
                     duration_format(arena, waited_ms), hint);
}

static void on_deadline(void *data)
{
    struct mcp_handshake *handshake = data;
    struct mcp_client *client = handshake->session->client;
    client->dialect = MCP_UNKNOWN_DIALECT;
    conclude(handshake, mcp_handshake_explain_silence(handshake->arena, handshake->session, client->tool->timeout_ms));
}

void mcp_handshake_start(struct mcp_session *session)
{
    if (session->handshake)
        return;
    const struct mcp_client *client = session->client;
    struct arena *arena = arena_new();
    struct mcp_handshake *handshake = session->handshake = ARENA_NEW(arena, struct mcp_handshake);
    bool is_sse = text_equal(json_get_text(client->tool->config, "transport"), "sse");
    *handshake = (struct mcp_handshake){.arena = arena,
                                        .session = session,
                                        .is_guess = !is_sse &&
                                                    (client->dialect == MCP_STREAMABLE || client->dialect == MCP_SSE)};
    mcp_session_hold(arena, session);
    timer_start(&handshake->deadline, session->runtime->loop, client->tool->timeout_ms, on_deadline, handshake);
    if (is_sse || client->dialect == MCP_SSE) {
        open_sse(handshake);
    } else if (client->dialect == MCP_STREAMABLE) {
        try_dialect(session, MCP_STREAMABLE);
        initialize(handshake);
    } else {
        discover(handshake);
    }
}
