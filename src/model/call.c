/* One answer, from the first model of a chain of fallbacks that gives one. */
#include "base/log.h"
#include "model/attempt.h"
#include "model/request.h"

enum { FAILURES_BEFORE_REST = 3, REST_MS = 30000 };

struct model_call {
    struct arena *arena;
    struct fetcher *fetcher;
    struct model_listener listener;
    struct arena *request_arena; /* freed with the first text, after which nothing is asked again */
    const struct model_request *request;
    const struct model *model; /* the one being asked */
    struct model_attempt *attempt;
    struct buffer failures;
    struct model_usage usage; /* of the attempts that are over */

    struct model_tap *tap;
    struct model_reply tapped_reply;
    struct error *tapped_error;
    struct task give_tapped;
};

static int64_t now_ms(const struct model_call *call)
{
    return loop_now_ms(fetcher_loop(call->fetcher));
}

static void free_call(struct model_call *call)
{
    arena_free(call->request_arena);
    arena_free(call->arena);
}

/* A request that is refused for what it holds, or never left our queue, says nothing of the provider's health. */
static void note_outcome(const struct model_call *call, const struct model_reply *reply, const struct error *error)
{
    struct model_state *state = call->model->state;
    if (!error)
        state->resting_until_ms = state->failures = 0;
    else if (!reply->refusal && !model_attempt_is_queued(call->attempt) && ++state->failures >= FAILURES_BEFORE_REST)
        state->resting_until_ms = now_ms(call) + REST_MS;
}

static void on_text(void *data, struct slice text)
{
    struct model_call *call = data;
    if (!text.length)
        return;
    arena_free(call->request_arena);
    call->request_arena = NULL;
    if (call->listener.on_text)
        call->listener.on_text(call->listener.user, text);
}

static void on_retract(void *data)
{
    struct model_call *call = data;
    if (call->listener.on_retract)
        call->listener.on_retract(call->listener.user);
}

static void ask(struct model_call *call, const struct model *model);

static void on_done(void *data, const struct model_reply *reply, const struct error *error)
{
    struct model_call *call = data;
    note_outcome(call, reply, error);
    model_usage_add(&call->usage, &reply->usage);
    if (error)
        buffer_join(&call->failures, "; then ", error->message);
    if (error && call->model->fallback && call->request_arena) {
        log_warning("model %s failed with %s; asking %s", call->model->name, error_code_name(error->code),
                    call->model->fallback->name);
        ask(call, call->model->fallback);
        return;
    }
    if (!error && call->tap && call->tap->on_reply)
        call->tap->on_reply(call->tap, reply);
    struct model_reply whole = *reply;
    whole.usage = call->usage;
    call->listener.on_done(call->listener.user, &whole,
                           error ? error_new(call->arena, error->code, "%s", buffer_text(&call->failures)) : NULL);
    free_call(call);
}

static void ask(struct model_call *call, const struct model *model)
{
    while (model->fallback && model->state->resting_until_ms > now_ms(call))
        model = model->fallback;
    /* After a rest one call finds out whether it is back, and the others do not wait with it. */
    if (model->state->resting_until_ms)
        model->state->resting_until_ms = now_ms(call) + REST_MS;
    call->model = model;
    call->attempt = model_attempt_start(
        call->fetcher, model, call->request,
        &(struct model_listener){.on_text = on_text, .on_done = on_done, .user = call, .on_retract = on_retract});
}

static void give_tapped(void *data)
{
    struct model_call *call = data;
    on_text(call, call->tapped_reply.message.text);
    call->listener.on_done(call->listener.user, &call->tapped_reply, call->tapped_error);
    free_call(call);
}

struct model_call *model_call_start(struct fetcher *fetcher, const struct model *model,
                                    const struct model_request *request, const struct model_listener *listener)
{
    struct arena *arena = arena_new();
    struct model_call *call = ARENA_NEW(arena, struct model_call);
    *call = (struct model_call){
        .arena = arena,
        .fetcher = fetcher,
        .listener = *listener,
        .failures.arena = arena,
        .tap = model->state->tap,
        .tapped_reply.message = {.role = MODEL_ASSISTANT, .text = slice_of(""), .model = model->name}};
    if (call->tap && call->tap->on_request(call->tap, arena, request, &call->tapped_reply, &call->tapped_error)) {
        task_defer(&call->give_tapped, fetcher_loop(fetcher), give_tapped, call);
        return call;
    }
    call->request_arena = arena_new();
    call->request = request_clone(call->request_arena, request);
    ask(call, model);
    return call;
}

struct model_usage model_call_cancel(struct model_call *call)
{
    if (!call)
        return (struct model_usage){0};
    struct model_usage usage = call->attempt ? model_attempt_cancel(call->attempt) : (struct model_usage){0};
    model_usage_add(&usage, &call->usage);
    task_cancel(&call->give_tapped);
    free_call(call);
    return usage;
}
