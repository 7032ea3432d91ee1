#include "tool/mcp/session.h"

#include "base/clock.h"
#include "tool/mcp/handshake.h"
#include "tool/mcp/inventory.h"
#include "tool/mcp/rpc.h"
#include "tool/mcp/wire.h"

enum { MAX_IDLE_SESSIONS = 1000, PERSONAL_IDLE_MS = 30 * MINUTE_MS, SHARED_IDLE_MS = 7 * DAY_MS };

static void forget_last_post(struct mcp_session *session)
{
    arena_free(session->last_post_arena);
    session->last_post_arena = NULL;
}

void mcp_session_remember_post(struct mcp_session *session, const struct fetch_request *request)
{
    forget_last_post(session);
    struct arena *arena = session->last_post_arena = arena_new();
    session->last_post = (struct fetch_request){.url = text_copy(arena, request->url),
                                                .headers = headers_copy(arena, &request->headers),
                                                .ca_file = request->ca_file};
}

static void send_aside(struct mcp_session *session, const char *method, const json *message)
{
    if (!session->last_post_arena)
        return;
    struct buffer body = {0};
    if (message)
        json_write(&body, message);
    struct fetch_request request = session->last_post;
    request.method = method;
    request.body = (struct slice){body.data, body.length};
    fetch_and_forget(session->runtime->fetcher, &request);
    buffer_free(&body);
}

void mcp_session_tell(struct mcp_session *session, const json *message)
{
    send_aside(session, "POST", message);
}

void mcp_session_disconnect(struct mcp_session *session, const struct error *cause)
{
    mcp_rpcs_lose_stream(session, cause);
    task_cancel(&session->stream_end);
    mcp_wire_close(session->connection.stream);
    arena_free(session->connection.arena);
    session->connection = (struct mcp_connection){0};
    session->generation++;
    forget_last_post(session);
}

static void leave_idle(struct mcp_session *session)
{
    TAILQ_REMOVE(&session->client->idle, session, idle_link);
    session->client->idle_count--;
    timer_stop(&session->expiry);
}

/* No listing and no call is under way, though a toolset may still hold it. */
static void close_session(void *data)
{
    struct mcp_session *session = data;
    if (!session->holds++)
        leave_idle(session);
    mcp_inventory_free(session);
    mcp_handshake_cancel(session);
    if (session->connection.id)
        send_aside(session, "DELETE", NULL);
    mcp_session_disconnect(session, NULL);
    while (!TAILQ_EMPTY(&session->wires))
        mcp_wire_close(TAILQ_FIRST(&session->wires));
    timer_close(&session->expiry);
    arena_free(session->caller_arena);
    map_remove(&session->client->sessions, session->key);
    TAILQ_REMOVE(&session->client->all, session, link);
    session->client = NULL;
    if (!--session->holds)
        arena_free(session->arena);
}

static void enter_idle(struct mcp_session *session)
{
    struct mcp_client *client = session->client;
    if (session->is_personal && session->connection.dialect == MCP_SSE)
        mcp_session_disconnect(session, NULL);
    if (session->caller.user_token)
        forget_last_post(session);
    arena_free(session->caller_arena);
    session->caller_arena = NULL;
    session->caller = (struct caller){0};
    TAILQ_INSERT_TAIL(&client->idle, session, idle_link);
    timer_start(&session->expiry, session->runtime->loop, session->is_personal ? PERSONAL_IDLE_MS : SHARED_IDLE_MS,
                close_session, session);
    if (++client->idle_count > MAX_IDLE_SESSIONS)
        close_session(TAILQ_FIRST(&client->idle));
}

static void release(void *data)
{
    struct mcp_session *session = data;
    if (--session->holds)
        return;
    if (session->client)
        enter_idle(session);
    else
        arena_free(session->arena);
}

void mcp_session_hold(struct arena *arena, struct mcp_session *session)
{
    session->holds++;
    arena_on_free(arena, release, session);
}

static void copy_caller(struct mcp_session *session, const struct caller *caller)
{
    arena_free(session->caller_arena);
    struct arena *arena = session->caller_arena = arena_new();
    json *trusted = json_new_object(arena);
    json_set_text(arena, trusted, "customer_id", text_copy(arena, json_get_text(caller->trusted, "customer_id")));
    session->allowed_networks = networks_copy(arena, caller->allowed_networks);
    session->caller =
        (struct caller){.context = trusted, .trusted = trusted, .allowed_networks = &session->allowed_networks};
    if (!auth_admits(session->client->tool, &session->caller))
        session->caller.user_token = text_copy(arena, caller->user_token);
}

static struct mcp_session *new_session(struct mcp_client *client, const struct tool_runtime *runtime, const char *key)
{
    struct arena *arena = arena_new();
    struct mcp_session *session = ARENA_NEW(arena, struct mcp_session);
    *session = (struct mcp_session){.arena = arena,
                                    .client = client,
                                    .runtime = runtime,
                                    .key = text_copy(arena, key),
                                    .is_personal = !auth_admits(client->tool, &(struct caller){0})};
    TAILQ_INIT(&session->rpcs);
    TAILQ_INIT(&session->wires);
    TAILQ_INSERT_TAIL(&client->all, session, link);
    map_put(&client->sessions, session->key, session);
    return session;
}

struct mcp_session *mcp_session_for(struct arena *arena, struct mcp_client *client, const struct tool_runtime *runtime,
                                    const struct caller *caller)
{
    const char *key = auth_key(arena, runtime, client->tool, caller);
    struct mcp_session *session = map_get(&client->sessions, key);
    if (!session)
        session = new_session(client, runtime, key);
    else if (!session->holds)
        leave_idle(session);
    mcp_session_hold(arena, session);
    copy_caller(session, caller);
    return session;
}

static void close_client(void *data)
{
    struct mcp_client *client = data;
    for (struct mcp_session *session = TAILQ_FIRST(&client->all), *next; session; session = next) {
        next = TAILQ_NEXT(session, link);
        close_session(session);
    }
    mcp_functions_unref(client->newest_functions);
}

void mcp_client_init(struct arena *arena, struct mcp_client *client, const struct tool *tool)
{
    client->tool = tool;
    TAILQ_INIT(&client->idle);
    TAILQ_INIT(&client->all);
    arena_on_free(arena, close_client, client);
}
