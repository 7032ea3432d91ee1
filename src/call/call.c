#include "call/call.h"

#include "base/clock.h"
#include "base/metrics.h"

#include <sys/param.h>

enum { TRANSFER_SLACK_MS = 15 * SECOND_MS, LAST_WORDS_MS = 3 * SECOND_MS, MAX_INPUTS_BEFORE_HANGUP = 5 };

/* Longer than recognition usually takes, since the words that end the wait cut the filler off. */
enum { SLOW_RECOGNITION_MS = 3 * SECOND_MS };

METRIC(calls_under_way, METRIC_GAUGE, "beseda_voice_calls", "Open audio sockets.", {"channel"});

static const char *channel_of(const struct voice_call *call)
{
    return call->line.is_phone ? "phone" : "browser";
}

void voice_call_submit(struct voice_call *call, const struct input_kind *kind, const char *key, const char *value)
{
    struct arena *arena = arena_new();
    json *fields = json_new_object(arena);
    json_set_text(arena, fields, key, text_copy(arena, value));
    call_control_submit_take(&call->control, kind, arena, fields);
    voice_call_review(call);
}

void voice_call_log_take(struct voice_call *call, const char *type, struct arena *arena, const json *data)
{
    json *fields = json_new_object(arena);
    json_set_text(arena, fields, "type", type);
    json_set(arena, fields, "data", data);
    call_control_submit_take(&call->control, &input_call_note, arena, fields);
}

static void submit_ending(struct voice_call *call, const struct input_kind *kind, const char *key, const char *value)
{
    struct arena *arena = arena_new();
    json *fields = json_new_object(arena);
    json_set_text(arena, fields, key, text_copy(arena, value));
    json_set_text(arena, fields, "end_reason", text_copy(arena, call->end_reason));
    call_control_submit_take(&call->control, kind, arena, fields);
}

static void enter_last_phase(struct voice_call *call, enum call_phase phase, const char *reason)
{
    call->phase = phase;
    call->end_reason = call->end_reason ? call->end_reason : text_copy(call->arena, reason);
    voice_call_review(call);
}

void voice_call_drop(struct voice_call *call, const char *reason, const struct error *error)
{
    if (call->phase == CALL_OVER)
        return;
    if (error) {
        json *fault = json_from_error(call->arena, error);
        bool is_ours = error_http_status(error->code) >= 500;
        line_send(call, "error", event_error_view(call->arena, fault, call->line.is_guest && is_ours));
    }
    enter_last_phase(call, CALL_OVER, reason);
}

void voice_call_part(struct voice_call *call, const char *reason)
{
    if (call->phase >= CALL_PARTING)
        return;
    if (call->phase != CALL_TALKING) {
        voice_call_drop(call, reason, NULL);
        return;
    }
    turn_taking_fall_silent(call);
    enter_last_phase(call, CALL_PARTING, reason);
    submit_ending(call, &input_call_say, "text", turn_taking_phrase(call, PHRASE_GOODBYE));
}

/* In order, so that hooks see what was heard and the whole recording. */
static void close_conversation(struct voice_call *call)
{
    turn_taking_fall_silent(call);
    recorder_store_rest(call->recorder);
    struct arena *arena = arena_new();
    json *ended = json_new_object(arena);
    json_set_text(arena, ended, "reason", text_copy(arena, call->end_reason));
    json_set_integer(arena, ended, "duration_ms", loop_now_ms(call->loop) - call->opened_at_ms);
    call_control_submit_take(&call->control, &input_call_end, arena, ended);
    if (call->has_conversation_ended)
        return;
    if (call->control.open_inputs > MAX_INPUTS_BEFORE_HANGUP)
        submit_ending(call, &input_end, "reason", call->end_reason); /* it needs no room in the inbox */
    else
        submit_ending(call, &input_call_event, "event", "hangup");
}

static void close_call(struct voice_call *call)
{
    struct voice *voice = call->voice;
    const struct catalog *catalog = call->catalog;
    call->phase = CALL_OVER;
    turn_taking_follow_phase(call);
    if (call->control.is_attached)
        close_conversation(call);
    recorder_free(call->recorder);
    json *hangup = json_new_object(call->arena);
    json_set_text(call->arena, hangup, "reason", call->end_reason);
    line_send(call, "hangup", hangup);
    call_control_detach(&call->control);
    call->line.on_close(call->line.user);
    task_cancel(&call->review);
    timer_close(&call->time_limit);
    timer_close(&call->wait);
    LIST_REMOVE(call, link);
    voice->is_idle = !--voice->call_count;
    METRIC_ADD(calls_under_way, -1, channel_of(call));
    arena_free(call->arena);
    if (catalog)
        catalog->unref(catalog);
}

static bool is_answering(const struct voice_call *call)
{
    return call->control.open_inputs || call->control.is_turn_open || speaker_has_words(call->speaker);
}

static bool may_cover_recognition(const struct voice_call *call)
{
    return !call->is_remark_ignored && !call->has_covered_recognition && !call->expects_operator &&
           !is_answering(call) && hearing_awaits_words(call->hearings[SIDE_CALLER]);
}

static enum call_wait choose_wait(const struct voice_call *call)
{
    if (call->phase == CALL_TRANSFERRING)
        return WAIT_TRANSFER;
    if (call->phase != CALL_TALKING || call->is_on_hold)
        return WAIT_NONE;
    if (hearing_is_busy(call->hearings[SIDE_CALLER]))
        return may_cover_recognition(call) ? WAIT_RECOGNITION : WAIT_NONE;
    if (!is_answering(call))
        return call->expects_operator ? WAIT_NONE : WAIT_SILENCE;
    bool may_fill = call->settings->filler && !call->has_filled && !call->expects_operator;
    return may_fill && call->open_tools && !speaker_has_words(call->speaker) ? WAIT_TOOL : WAIT_NONE;
}

static int64_t length_of_wait_ms(const struct voice_call *call)
{
    if (call->waits_for == WAIT_TOOL)
        return call->settings->filler_after_ms;
    if (call->waits_for == WAIT_RECOGNITION)
        return MAX(call->settings->filler_after_ms, SLOW_RECOGNITION_MS);
    if (call->waits_for == WAIT_SILENCE)
        return call->scripted_timeout_ms > 0 ? call->scripted_timeout_ms : call->settings->silence_timeout_ms;
    /* A refused REFER is followed by a second leg. */
    return (2 * json_get_integer(call->transfer, "timeout_ms")) + TRANSFER_SLACK_MS;
}

static void on_wait_over(void *data)
{
    struct voice_call *call = data;
    enum call_wait wait = choose_wait(call) == call->waits_for ? call->waits_for : WAIT_NONE;
    call->waits_for = WAIT_NONE;
    if (wait == WAIT_SILENCE)
        turn_taking_prompt(call);
    else if (wait == WAIT_TOOL)
        turn_taking_fill(call);
    else if (wait == WAIT_RECOGNITION)
        turn_taking_cover_recognition(call);
    else if (wait == WAIT_TRANSFER)
        line_fail_transfer(call, "no_answer");
    voice_call_review(call);
}

static void show_state(struct voice_call *call)
{
    const char *state = hearing_is_busy(call->hearings[SIDE_CALLER]) ? "hearing"
                        : speaker_is_audible(call->speaker)          ? "speaking"
                        : is_answering(call)                         ? "thinking"
                                                                     : "listening";
    if (!text_equal(state, call->shown_state) && call->is_start_stored && !call->is_stereo)
        line_send_format(call, "{\"type\":\"state\",\"state\":\"%s\"}", call->shown_state = state);
}

static void stop_waiting_for_words(void *call)
{
    close_call(call);
}

/* People hang up right after their last words, which are then still to be recognised. */
static bool awaits_last_words(struct voice_call *call)
{
    if (!call->control.is_attached)
        return false;
    if (!call->is_line_gone) {
        call->is_line_gone = true;
        turn_taking_fall_silent(call);
        for (size_t side = 0; side < SIDE_COUNT; side++)
            hearing_finish(call->hearings[side]);
        timer_start(&call->wait, call->loop, LAST_WORDS_MS, stop_waiting_for_words, call);
    }
    return !call->has_conversation_ended &&
           (hearing_is_busy(call->hearings[SIDE_CALLER]) || hearing_is_busy(call->hearings[SIDE_COMPANY]));
}

static void take_next_step(void *data)
{
    struct voice_call *call = data;
    /* A line that drops at once must still end its conversation, so the start is waited for. */
    if ((!call->control.is_attached && call->control.open_inputs) ||
        (call->phase == CALL_OVER && awaits_last_words(call)))
        return;
    if (call->phase == CALL_OVER || (call->phase == CALL_PARTING && !is_answering(call))) {
        close_call(call);
        return;
    }
    turn_taking_follow_phase(call);
    if (call->phase == CALL_TRANSFER_DUE && !is_answering(call)) {
        call->phase = CALL_TRANSFERRING;
        line_send(call, "transfer", call->transfer);
    }
    show_state(call);
    enum call_wait wait = choose_wait(call);
    if (wait == call->waits_for)
        return;
    call->waits_for = wait;
    if (wait == WAIT_NONE)
        timer_stop(&call->wait);
    else
        timer_start(&call->wait, call->loop, length_of_wait_ms(call), on_wait_over, call);
}

void voice_call_review(struct voice_call *call)
{
    task_defer(&call->review, call->loop, take_next_step, call);
}

static struct voice_call *call_of(struct call_control *control)
{
    return CONTAINER_OF(control, struct voice_call, control);
}

static void on_time_limit(void *call)
{
    voice_call_part(call, "max_duration");
}

static void on_open(struct call_control *control, const char *agent, const struct catalog *catalog)
{
    struct voice_call *call = call_of(control);
    catalog->ref(call->catalog = catalog);
    call->phase = call->phase == CALL_OPENING ? CALL_TALKING : call->phase;
    turn_taking_begin(call, agent);
    if (call->settings->records)
        call->recorder =
            recorder_new(call->loop, call->voice->runtime->store, control->conversation_id, call->line.sample_rate);
    timer_start(&call->time_limit, call->loop, call->settings->max_duration_ms, on_time_limit, call);
    line_send_format(call, "{\"type\":\"ready\",\"sample_rate\":%u}", call->line.sample_rate);
}

static void note_end(struct voice_call *call, const char *reason)
{
    bool is_from_outside = text_equal(reason, "ended_by_api") || text_equal(reason, "ended_by_user");
    call->has_conversation_ended = true;
    enter_last_phase(call, is_from_outside || call->phase == CALL_OVER ? CALL_OVER : CALL_PARTING, reason);
}

static void on_event(struct call_control *control, const struct event *event)
{
    struct voice_call *call = call_of(control);
    if (event_is(event, EVENT_ENDED)) {
        note_end(call, json_get_text(event->data, "end_reason"));
    } else if (event_is(event, EVENT_TRANSFER_REQUESTED) && call->phase == CALL_TALKING) {
        call->phase = CALL_TRANSFER_DUE;
        call->transfer = json_clone(call->arena, event->data);
    }
    turn_taking_hear_event(call, event);
    voice_call_review(call);
}

static void on_text(struct call_control *control, struct slice text)
{
    turn_taking_hear_text(call_of(control), text);
}

static void on_done(struct call_control *control, const struct input_kind *kind, const struct error *refusal)
{
    struct voice_call *call = call_of(control);
    call->is_start_stored = true;
    if (kind == &input_call_start && refusal)
        voice_call_drop(call, "refused", refusal);
    else
        turn_taking_note_done(call, kind, refusal);
    voice_call_review(call);
}

static void on_conversation_closed(struct call_control *control)
{
    struct voice_call *call = call_of(control);
    if (!call->has_conversation_ended)
        voice_call_drop(call, "ended_by_api", NULL);
}

struct voice_call *voice_call_open(struct voice *voice, const struct voice_line *line)
{
    struct arena *arena = arena_new();
    struct voice_call *call = ARENA_NEW(arena, struct voice_call);
    *call = (struct voice_call){arena, voice, *line, voice->runtime->loop};
    call->opened_at_ms = loop_now_ms(call->loop);
    call->control =
        (struct call_control){voice->dialog, line->conversation_id, line->user_token, on_open, on_event, on_text,
                              on_done,       on_conversation_closed};
    LIST_INSERT_HEAD(&voice->calls, call, link);
    voice->call_count++;
    voice->is_idle = false;
    METRIC_ADD(calls_under_way, 1, channel_of(call));

    struct arena *own = arena_new();
    json *fields = json_new_object(own);
    json_set_text(own, fields, "channel", channel_of(call));
    json_set_integer(own, fields, "sample_rate", line->sample_rate);
    call_control_submit_take(&call->control, &input_call_start, own, fields);
    return call;
}
