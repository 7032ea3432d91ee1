/* An agent's answer to one input: model steps and their calls, until the model has only words left. */
#include "base/clock.h"
#include "dialog/agent.h"
#include "dialog/calls.h"
#include "dialog/context.h"
#include "dialog/history.h"
#include "dialog/recovery.h"

enum step { OPEN_TOOLS, ASK_MODEL, RUN_CALLS, FINISH };

struct agent_turn {
    struct turn *turn;
    const struct agent *agent;
    struct caller caller;
    struct toolset toolset;
    struct calls calls;

    enum step step;
    int64_t model_steps, asked_at_ms;
    struct model_call *model_call;
    const json *requested_calls; /* by the last step, and not yet run */
    struct calls_options call_options;
    const struct error *error;
};

static void advance(void *data);

static const char *compose_prompt(struct arena *arena, const struct agent_turn *run)
{
    const char *zone = run->turn->settings->timezone,
               *prompt = template_render(arena, run->agent->prompt, run->caller.context);
    struct tm today = clock_local(zone, clock_now_ms());
    char date[32];
    strftime(date, sizeof date, "%A, %F", &today);
    return text_format(arena, "%s%sToday is %s (%s).", prompt, *prompt ? "\n\n" : "", date, zone);
}

static void on_text(void *data, struct slice text)
{
    turn_stream_text(((struct agent_turn *)data)->turn, text);
}

/* The history keeps what the user has already seen. */
static void keep_partial_text(struct turn *turn)
{
    json *message = turn_end_text(turn);
    if (message)
        json_set_boolean(turn->arena, message, "interrupted", true);
}

static void on_reply(void *data, const struct model_reply *reply, const struct error *error)
{
    struct agent_turn *run = data;
    struct turn *turn = run->turn;
    run->model_call = NULL;
    if (!error && !reply->message.text.length && !reply->message.calls.count)
        error = error_new(turn->arena, ERROR_MODEL, "model %s: %s", reply->message.model,
                          reply->is_cut_off ? "it reached its limit on output before it said anything"
                                            : "its answer is empty");
    if (error) {
        run->error = error_copy(turn->arena, error);
        keep_partial_text(turn);
    } else {
        run->requested_calls = history_log_reply(turn, reply, loop_now_ms(turn->runtime->loop) - run->asked_at_ms);
        run->call_options = (struct calls_options){.was_cut_off = reply->is_cut_off};
    }
    advance(run);
}

static void ask_model(struct agent_turn *run)
{
    struct turn *turn = run->turn;
    struct arena *scratch = arena_new();
    /* The last step is for words, so that the user gets an answer even from a model that would go on calling. */
    struct model_request request = {.system = compose_prompt(scratch, run),
                                    .forbids_calls = ++run->model_steps == run->agent->max_steps};
    LIST_EACH (function, run->toolset.functions.list)
        LIST_PUSH(scratch, request.tools, &(*function)->signature);
    history_add_messages(scratch, turn, run->agent->model, &request);
    run->asked_at_ms = loop_now_ms(turn->runtime->loop);
    run->model_call = model_call_start(turn->runtime->fetcher, run->agent->model, &request,
                                       &(struct model_listener){on_text, on_reply, run});
    arena_free(scratch);
}

static void finish(struct agent_turn *run)
{
    struct turn *turn = run->turn;
    if (run->requested_calls && !turn->is_interrupted)
        run->error = error_new(turn->arena, ERROR_STEP_LIMIT,
                               "the model was still calling functions after %lld steps (max_steps)",
                               (long long)run->model_steps);
    if (run->requested_calls)
        recovery_close_calls(turn, run->error ? run->error->code : ERROR_CANCELLED,
                             "the turn ended before this call ran");
    turn_finish(turn, run->error);
}

static enum step next_step(const struct agent_turn *run)
{
    if (run->error || run->turn->is_interrupted || json_get(run->turn->state, "approval"))
        return FINISH;
    if (run->requested_calls)
        return run->model_steps < run->agent->max_steps ? RUN_CALLS : FINISH;
    return run->step == ASK_MODEL ? FINISH : ASK_MODEL;
}

static void advance(void *data)
{
    struct agent_turn *run = data;
    run->step = next_step(run);
    if (run->step == ASK_MODEL) {
        ask_model(run);
    } else if (run->step == RUN_CALLS) {
        calls_run(&run->calls, run->requested_calls, run->call_options);
        run->requested_calls = NULL;
    } else {
        finish(run);
    }
}

static void on_interrupt(void *data)
{
    struct agent_turn *run = data;
    if (run->step == RUN_CALLS) {
        calls_interrupt(&run->calls);
    } else if (run->step == ASK_MODEL) {
        model_call_cancel(run->model_call);
        keep_partial_text(run->turn);
        advance(run);
    }
}

static void on_tools_ready(void *data)
{
    struct agent_turn *run = data;
    for (const struct error *failure = run->toolset.failures; failure; failure = failure->next)
        turn_log(run->turn, EVENT_TOOL_UNAVAILABLE, json_from_error(run->turn->arena, failure));
    advance(run);
}

static void agent_respond(struct turn *turn, const struct responder *responder, const json *approved_call)
{
    struct arena *arena = turn->arena;
    struct agent_turn *run = ARENA_NEW(arena, struct agent_turn);
    run->turn = turn;
    run->agent = CONTAINER_OF(responder, const struct agent, responder);
    run->caller = context_caller(arena, turn->settings, &turn->row, turn->state);
    run->caller.user_token = turn->input->user_token;
    run->calls = (struct calls){
        .turn = turn, .functions = &run->toolset.functions, .caller = &run->caller, .on_done = advance, .user = run};
    if (approved_call) {
        json *calls = json_new_array(arena);
        json_push(arena, calls, approved_call);
        run->requested_calls = calls;
        run->call_options.is_approved = true;
    }
    turn->on_interrupt = on_interrupt;
    turn->interrupt_user = run;
    run->toolset = (struct toolset){.arena = arena,
                                    .runtime = turn->runtime,
                                    .tools = run->agent->tools,
                                    .caller = &run->caller,
                                    .on_ready = on_tools_ready,
                                    .user = run};
    toolset_open(&run->toolset);
}

static void agent_greet(struct turn *turn, const struct responder *responder)
{
    const struct agent *agent = CONTAINER_OF(responder, const struct agent, responder);
    const json *context =
        agent->greeting ? context_caller(turn->arena, turn->settings, &turn->row, turn->state).context : NULL;
    struct slice greeting = slice_trim(slice_of(template_render(turn->arena, agent->greeting, context)));
    if (greeting.length)
        turn_log_message(turn, "assistant", greeting);
    turn_finish(turn, NULL);
}

const struct responder_class agent_class = {.greet = agent_greet, .respond = agent_respond};
