/* An agent's answer to one input: model steps and their calls, until only words are left or it gives the turn away. */
#include "agent/agent.h"
#include "agent/agent_start.h"
#include "agent/form/submission.h"
#include "agent/history.h"
#include "agent/offer.h"
#include "base/clock.h"
#include "conversation/call/call_control.h"
#include "conversation/context.h"
#include "conversation/functions/function_calls.h"
#include "conversation/recovery.h"
#include "conversation/telemetry.h"

enum step { OPEN_TOOLS, ASK_MODEL, RUN_CALLS, COMPLETE_FORM, FINISH };

struct agent_turn {
    struct turn *turn;
    const struct agent *agent;
    struct builtin_scope scope;
    struct toolset toolset;
    struct offer offer;
    struct calls calls;
    struct submission *submission;

    enum step step;
    int64_t model_steps, asked_at_ms;
    int64_t uncut_context_seq; /* set while a shorter history is being tried */
    struct model_call *model_call;
    struct model_watch watch;
    const json *requested_calls; /* by the last step, and not yet run */
    struct calls_options call_options;
    const json *approved_submission;
    const struct error *error;
};

static void advance(void *data);
static void ask_model(struct agent_turn *run);

static const char *compose_prompt(struct arena *arena, const struct agent_turn *run)
{
    const char *zone = run->turn->settings->timezone;
    struct buffer prompt = {.arena = arena};
    buffer_add_text(&prompt, template_render(arena, run->agent->prompt, run->scope.caller.context));
    buffer_join(&prompt, "\n\n", "");
    if (run->agent->responder.is_listener)
        buffer_add_text(&prompt, "A person is talking to the user, and you only listen: nobody sees your words. Call "
                                 "functions when what you hear calls for it.\n\n");
    else if (call_control_of(run->turn))
        buffer_add_text(&prompt, "This is a voice call. Your words are read aloud, so use short sentences, and no "
                                 "lists, tables or links. The user's words come from speech recognition, or from "
                                 "the phone's keypad.\n\n");
    if (run->agent->form)
        form_add_to_prompt(&prompt, run->turn, run->agent->form);
    struct tm today = clock_local(zone, clock_now_ms());
    char date[32];
    strftime(date, sizeof date, "%A, %F", &today);
    buffer_format(&prompt, "Today is %s (%s).", date, zone);
    return buffer_text(&prompt);
}

static void on_text(void *data, struct slice text)
{
    struct agent_turn *run = data;
    telemetry_note_text(&run->watch);
    if (!run->agent->responder.is_listener)
        turn_stream_text(run->turn, text);
}

/* The history keeps what the user has already seen. */
static void keep_partial_text(struct turn *turn)
{
    json *message = turn_end_text(turn);
    if (message)
        json_set_boolean(turn->arena, message, "interrupted", true);
}

/* False if only the current turn was left, which later requests must then not carry whole. */
static bool try_shorter_history(struct agent_turn *run)
{
    struct turn *turn = run->turn;
    if (!run->uncut_context_seq)
        run->uncut_context_seq = turn->row.context_seq;
    if (!history_drop_older_half(turn)) {
        turn_log(turn, EVENT_CONTEXT_OVERFLOWED, json_new_object(turn->arena));
        return false;
    }
    run->model_steps--;
    ask_model(run);
    return true;
}

static void settle_cut(struct agent_turn *run, bool has_helped)
{
    if (run->uncut_context_seq && !has_helped)
        run->turn->row.context_seq = run->uncut_context_seq;
    run->uncut_context_seq = 0;
}

static void on_reply(void *data, const struct model_reply *reply, const struct error *error)
{
    struct agent_turn *run = data;
    struct turn *turn = run->turn;
    run->model_call = NULL;
    telemetry_end_model(&run->watch, reply, error);
    if (error && reply->has_overflowed && try_shorter_history(run))
        return;
    settle_cut(run, !error);
    if (!error && !reply->message.text.length && !reply->message.calls.count && !run->agent->responder.is_listener)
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
    offer_update(&run->offer, run->agent, &run->scope, &run->toolset.functions);
    /* The model is about to tell the user what the built-ins have done. */
    if (run->model_steps && run->agent->builtins.list.count)
        turn_commit(turn, NULL, NULL);
    run->scope.effects = (struct effects){.end_reason = run->scope.effects.end_reason};
    /* The last step is for words, so that the user gets an answer even from a model that would go on calling. */
    struct model_request request = {.system = compose_prompt(scratch, run),
                                    .forbids_calls =
                                        ++run->model_steps == run->agent->max_steps || run->scope.effects.end_reason};
    LIST_EACH (function, run->offer.shown.list)
        LIST_PUSH(scratch, request.tools, &(*function)->signature);
    history_add_messages(scratch, turn, run->agent->model, &request);
    run->asked_at_ms = loop_now_ms(turn->runtime->loop);
    telemetry_begin_model(&run->watch, turn, run->agent->model);
    run->model_call = model_call_start(turn->runtime->fetcher, run->agent->model, &request,
                                       &(struct model_listener){on_text, on_reply, run});
    arena_free(scratch);
}

static void say(const struct agent_turn *run, const char *text)
{
    if (text && !run->agent->responder.is_listener && !run->turn->is_interrupted && !history_just_said(run->turn, text))
        turn_say(run->turn, text);
}

static void apply_effects(struct agent_turn *run)
{
    const struct effects *effects = &run->scope.effects;
    struct turn *turn = run->turn;
    say(run, effects->closing);
    say(run, effects->closing || effects->plan.target ? NULL : effects->reply);
    say(run, effects->parting_words);
    if (effects->plan.target) {
        switch_apply(turn, &effects->plan);
        return;
    }
    /* Nobody hangs up on a caller who is speaking, and has heard no goodbye. */
    if (!turn->end_reason && !turn->is_talked_over)
        turn->end_reason = effects->end_reason;
    turn_finish(turn, run->error);
}

static void finish(struct agent_turn *run)
{
    struct turn *turn = run->turn;
    if (run->requested_calls && !turn->is_interrupted && !run->scope.effects.end_reason)
        run->error = error_new(turn->arena, ERROR_STEP_LIMIT,
                               "the model was still calling functions after %lld steps (max_steps)",
                               (long long)run->model_steps);
    if (run->requested_calls)
        recovery_close_calls(turn, run->error ? run->error->code : ERROR_CANCELLED,
                             "the turn ended before this call ran");
    /* The user's message was for the person, and it has reached them. */
    if (run->error && run->agent->responder.is_listener) {
        turn_log(turn, EVENT_LISTENER_FAILED, json_from_error(turn->arena, run->error));
        run->error = NULL;
    }
    if (json_get(turn->state, "approval"))
        turn_finish(turn, NULL);
    else
        apply_effects(run);
}

/* After a step's calls: whether the model has yet to see their results. */
static bool needs_model(const struct agent_turn *run)
{
    const struct effects *effects = &run->scope.effects;
    if (effects->needs_words && !run->agent->responder.is_listener)
        return true;
    if (effects->plan.target || effects->end_reason || effects->closing)
        return false;
    if (run->calls.list.count != 1)
        return true;
    return run->agent->responder.is_listener ? !effects->is_settled : !slice_trim(slice_of(effects->reply)).length;
}

static enum step next_step(const struct agent_turn *run)
{
    const struct form *form = run->agent->form;
    if (run->approved_submission)
        return COMPLETE_FORM;
    if (run->error || run->turn->is_interrupted || json_get(run->turn->state, "approval"))
        return FINISH;
    if (run->requested_calls)
        return run->model_steps < run->agent->max_steps && !run->scope.effects.end_reason ? RUN_CALLS : FINISH;
    if (run->step == ASK_MODEL)
        return FINISH;
    if (run->step == RUN_CALLS && form && form_stage(run->turn, form) == FORM_DUE)
        return COMPLETE_FORM;
    return needs_model(run) ? ASK_MODEL : FINISH;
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
    } else if (run->step == COMPLETE_FORM) {
        run->submission = submission_start(&run->scope, run->agent->form, run->approved_submission, advance, run);
        run->approved_submission = NULL;
    } else {
        finish(run);
    }
}

static void on_interrupt(void *data)
{
    struct agent_turn *run = data;
    if (run->step == RUN_CALLS) {
        calls_interrupt(&run->calls);
    } else if (run->step == COMPLETE_FORM) {
        submission_interrupt(run->submission);
    } else if (run->step == ASK_MODEL) {
        model_call_cancel(run->model_call);
        telemetry_end_model(&run->watch, NULL, NULL);
        settle_cut(run, false);
        keep_partial_text(run->turn);
        advance(run);
    }
}

static void on_tools_ready(void *data)
{
    struct agent_turn *run = data;
    for (const struct error *failure = run->toolset.failures; failure; failure = failure->next)
        turn_log(run->turn, EVENT_TOOL_UNAVAILABLE, json_from_error(run->turn->arena, failure));
    JSON_EACH (link, run->toolset.sign_ins)
        calls_log_sign_in(run->turn, link.value);
    if (run->requested_calls)
        offer_update(&run->offer, run->agent, &run->scope, &run->toolset.functions);
    advance(run);
}

static void take_cue(struct agent_turn *run, const struct cue *cue)
{
    struct turn *turn = run->turn;
    if (cue->kind == CUE_RETURN && cue->data) {
        json *merged = json_new_object(turn->arena);
        json_merge(turn->arena, merged, json_get(turn->state, "custom_data"));
        json_merge(turn->arena, merged, cue->data);
        turn_set_state(turn, "custom_data",
                       json_print(turn->arena, merged).length > SWITCH_MAX_DATA_BYTES ? cue->data : merged);
    }
    if (run->agent->form)
        run->approved_submission = submission_take_decision(turn, run->agent->form, cue->approved_call);
    if (cue->approved_call && !run->approved_submission) {
        json *calls = json_new_array(turn->arena);
        json_push(turn->arena, calls, cue->approved_call);
        run->requested_calls = calls;
        run->call_options.is_approved = true;
    }
}

static void agent_respond(struct turn *turn, const struct responder *responder, const struct cue *cue)
{
    const struct agent *agent = CONTAINER_OF(responder, const struct agent, responder);
    if (agent->form)
        form_enter(turn, agent->form);
    /* A scenario has switched at the very start, so there is nothing to answer. */
    if (turn->input->kind->makes_conversation && agent->greeting) {
        agent_greet(turn, responder);
        return;
    }
    struct agent_turn *run = ARENA_NEW(turn->arena, struct agent_turn);
    run->turn = turn;
    run->agent = agent;
    take_cue(run, cue);
    run->scope = (struct builtin_scope){.caller = context_of_turn(turn), .turn = turn};
    run->calls = (struct calls){
        .turn = turn, .functions = &run->offer.callable, .caller = &run->scope.caller, .on_done = advance, .user = run};
    turn->on_interrupt = on_interrupt;
    turn->interrupt_user = run;
    if (!turn->row.is_running)
        turn_accept(turn);
    run->toolset = (struct toolset){.arena = turn->arena,
                                    .runtime = turn->runtime,
                                    .tools = agent->tools,
                                    .caller = &run->scope.caller,
                                    .lacks_approver = responder->is_listener,
                                    .on_ready = on_tools_ready,
                                    .user = run};
    toolset_open(&run->toolset);
}

const struct responder_class agent_class = {.prepare = agent_prepare, .greet = agent_greet, .respond = agent_respond};
