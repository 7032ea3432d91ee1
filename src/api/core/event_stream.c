#include "api/core/event_stream.h"

#include "api/core/access.h"
#include "net/sse.h"

struct following {
    struct follower *follower;
    bool is_open;
};

void event_stream_begin(struct request *request)
{
    exchange_begin(request->exchange, 200, "text/event-stream; charset=utf-8");
}

void event_stream_send(struct request *request, const struct event *event)
{
    if (!request->exchange->connection)
        return;
    struct arena *scratch = arena_new();
    const json *view = event_view(scratch, event, request_is_from_guest(request));
    if (view) {
        struct buffer text = {.arena = scratch};
        sse_write(&text, event->seq, event->type, json_print(scratch, view));
        exchange_write(request->exchange, buffer_slice(&text));
    }
    arena_free(scratch);
}

static void stop_following(struct exchange *exchange)
{
    struct request *request = exchange->user;
    follower_stop(((struct following *)request->state)->follower);
    exchange_end(exchange);
}

static void on_open(void *data)
{
    struct request *request = data;
    ((struct following *)request->state)->is_open = true;
    event_stream_begin(request);
}

static void resume_following(struct exchange *exchange)
{
    struct request *request = exchange->user;
    follower_resume(((struct following *)request->state)->follower);
}

static void on_event(void *data, const struct event *event)
{
    struct request *request = data;
    if (!access_still_holds(request)) {
        stop_following(request->exchange);
        return;
    }
    event_stream_send(request, event);
    if (exchange_is_congested(request->exchange)) {
        follower_pause(((struct following *)request->state)->follower);
        exchange_await_drain(request->exchange, resume_following);
    }
}

static void on_close(void *data, const struct error *error)
{
    struct request *request = data;
    if (((struct following *)request->state)->is_open)
        exchange_end(request->exchange);
    else
        request_fail(request,
                     error ? error : error_new(request->arena, ERROR_NOT_FOUND, "there is no such conversation"));
}

void event_stream_follow(struct request *request, int64_t after_seq)
{
    if (!request->exchange->connection) {
        exchange_end(request->exchange);
        return;
    }
    struct following *following = request->state = ARENA_NEW(request->arena, struct following);
    request->exchange->on_disconnect = stop_following;
    following->follower =
        dialog_follow(request->api->options.dialog,
                      &(struct follower_options){.conversation_id = request_path_part(request, "conversation"),
                                                 .after_seq = after_seq,
                                                 .on_open = on_open,
                                                 .on_event = on_event,
                                                 .on_close = on_close,
                                                 .user = request});
}
