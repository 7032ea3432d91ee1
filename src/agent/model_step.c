#include "agent/model_step.h"

#include "agent/history.h"

static void ask(struct model_step *step, int64_t context_seq);

static bool is_listener(const struct model_step *step)
{
    return step->question.agent->responder.is_listener;
}

static void on_text(void *data, struct slice text)
{
    struct model_step *step = data;
    telemetry_note_text(&step->watch);
    if (!is_listener(step))
        turn_stream_text(step->turn, text);
}

/* The history keeps what the user has already seen. */
static void keep_partial_text(struct turn *turn)
{
    json *message = turn_end_text(turn);
    if (message)
        json_set_boolean(turn->arena, message, "interrupted", true);
}

/* False if only the current turn was left, which later requests must then not carry whole. */
static bool try_shorter_history(struct model_step *step)
{
    int64_t later_seq = history_find_middle(step->turn, step->context_seq);
    if (later_seq)
        ask(step, later_seq);
    else
        turn_log(step->turn, EVENT_CONTEXT_OVERFLOWED, json_new_object(step->turn->arena));
    return later_seq;
}

static void on_reply(void *data, const struct model_reply *reply, const struct error *error)
{
    struct model_step *step = data;
    struct turn *turn = step->turn;
    telemetry_end_model(&step->watch, reply, error);
    if (error && reply->has_overflowed && try_shorter_history(step))
        return;
    if (!error)
        turn->row.context_seq = step->context_seq;
    if (!error && !reply->message.text.length && !reply->message.calls.count && !is_listener(step))
        error = error_new(turn->arena, ERROR_MODEL, "model %s: %s", reply->message.model,
                          reply->is_cut_off ? "it reached its limit on output before it said anything"
                                            : "its answer is empty");
    struct step_outcome outcome = {.was_cut_off = reply->is_cut_off, .error = error_copy(turn->arena, error)};
    if (error)
        keep_partial_text(turn);
    else
        outcome.calls = history_log_reply(turn, reply, loop_now_ms(turn->runtime->loop) - step->asked_at_ms);
    step->on_done(step->user, outcome);
}

static void ask(struct model_step *step, int64_t context_seq)
{
    struct turn *turn = step->turn;
    const struct model *model = step->question.agent->model;
    struct arena *scratch = arena_new();
    struct step_request built = step_request_build(scratch, turn, &step->question, context_seq);
    step->context_seq = built.context_seq;
    step->asked_at_ms = loop_now_ms(turn->runtime->loop);
    telemetry_begin_model(&step->watch, turn, model);
    step->call = model_call_start(turn->runtime->fetcher, model, &built.request,
                                  &(struct model_listener){.on_text = on_text, .on_done = on_reply, .user = step});
    arena_free(scratch);
}

/* What does not fit by our own count is dropped for good. A shorter history is kept only once it has helped. */
void model_step_start(struct model_step *step)
{
    ask(step, step->turn->row.context_seq);
    step->turn->row.context_seq = step->context_seq;
}

void model_step_cancel(struct model_step *step)
{
    model_call_cancel(step->call);
    telemetry_end_model(&step->watch, NULL, NULL);
    keep_partial_text(step->turn);
}
