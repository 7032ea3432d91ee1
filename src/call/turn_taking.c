/*
 * Who speaks when. The caller's first sound stops the voice and an agent's turn. If words follow, the log is cut to
 * what was heard; if it was only a noise, the answer goes on.
 */
#include "call/call.h"

#include "base/log.h"
#include "call/backchannel.h"
#include "conversation/handover/responder.h"

#include <string.h>

enum { MAX_FAILURES = 3, MAX_SCRIPTED_PROMPTS = 10 };

const char *turn_taking_phrase(const struct voice_call *call, enum stock_phrase phrase)
{
    return voice_settings_phrase(call->settings, phrase, call->sounds_russian);
}

static void apologise(struct voice_call *call)
{
    if (call->phase == CALL_TALKING)
        speaker_say(call->speaker, call->settings, SPEAKER_ASIDE, turn_taking_phrase(call, PHRASE_APOLOGY));
}

static void interrupt(struct voice_call *call)
{
    if (speaker_is_audible(call->speaker)) {
        call->was_cut_short = true;
        line_send(call, "clear", NULL);
        recorder_clear_queue(call->recorder);
    }
    speaker_pause(call->speaker);
    call->is_interrupted = true;
    call->lost_answer |= call_control_talk_over(&call->control);
}

void turn_taking_fall_silent(struct voice_call *call)
{
    interrupt(call);
    call->is_interrupted = call->was_cut_short = call->lost_answer = false;
    struct arena *arena = arena_new();
    json *cut = speaker_abandon(call->speaker, arena);
    if (!cut) {
        arena_free(arena);
        return;
    }
    json_set_integer(arena, cut, "until_seq", call->control.told_seq);
    call_control_submit_take(&call->control, &input_call_cut, arena, cut);
}

static void go_on(struct voice_call *call)
{
    if (call->lost_answer) {
        turn_taking_fall_silent(call);
        voice_call_submit(call, &input_call_resume, "text", NULL);
    }
    call->is_interrupted = call->was_cut_short = false;
    speaker_resume(call->speaker);
}

static void log_failure(struct voice_call *call, const char *stage, const struct error *error)
{
    log_warning("%s failed in %s: %s", stage, call->control.conversation_id, error_code_name(error->code));
    struct arena *arena = arena_new();
    json *failure = json_from_error(arena, error_copy(arena, error));
    json_set_text(arena, failure, "stage", stage);
    voice_call_log_take(call, EVENT_SPEECH_FAILED, arena, failure);
}

/* Returns whether that was the last straw. */
static bool note_failure(struct voice_call *call, enum speech_job job, const struct error *error)
{
    log_failure(call, job == SPEECH_RECOGNISE ? "recognition" : "synthesis", error);
    return ++call->failures[job] >= MAX_FAILURES;
}

/* The caller */

static void on_start(void *data, bool is_key)
{
    struct voice_call *call = data;
    call->has_typed |= is_key;
    /* The filler always gives way, or a "hello?" over it would have the remark that it covers ignored. */
    if (call->phase == CALL_TALKING && (is_key || call->settings->allows_barge_in || call->has_covered_recognition))
        interrupt(call);
    voice_call_review(call);
}

static void on_pause(void *data)
{
    struct voice_call *call = data;
    voice_call_review(call);
    call->is_remark_ignored = speaker_is_audible(call->speaker);
    if (call->is_remark_ignored || call->phase != CALL_TALKING)
        return;
    stopwatch_start(&call->stopwatch);
    /* Even without barge-in, so that a remark is never taken as the answer to what was said after it. */
    speaker_pause(call->speaker);
    call->is_interrupted = true;
}

static void answer(struct voice_call *call, const char *text)
{
    turn_taking_fall_silent(call);
    stopwatch_enter(&call->stopwatch, STAGE_SERVER);
    call->silences = call->failures[SPEECH_RECOGNISE] = 0;
    if (call->line.admits_remark(call->line.user))
        voice_call_submit(call, &input_message, "text", text);
    else
        apologise(call);
}

static void take_remark(struct voice_call *call, const char *text, const struct error *error)
{
    bool is_encouragement = call->was_cut_short && speaker_has_words(call->speaker) && backchannel_is_all(text);
    /* Half of a remark may mean the opposite of the whole. */
    if (error) {
        call->stopwatch.is_running = false;
        turn_taking_fall_silent(call);
        if (note_failure(call, SPEECH_RECOGNISE, error))
            voice_call_part(call, "speech_failed");
        apologise(call);
    } else if (*text && !is_encouragement) {
        answer(call, text);
    } else if (!hearing_is_busy(call->hearings[SIDE_CALLER])) {
        call->stopwatch.is_running = false;
        go_on(call);
    }
}

static void overhear(struct voice_call *call, const struct input_kind *kind, const char *text,
                     const struct error *error)
{
    if (error)
        note_failure(call, SPEECH_RECOGNISE, error);
    if (*text)
        voice_call_submit(call, kind, "text", text);
}

static void on_remark(void *data, const char *text, const struct error *error)
{
    struct voice_call *call = data;
    call->pause_ms = call->has_typed ? 0 : call->settings->pause_ms;
    call->has_typed = call->has_covered_recognition = false;
    if (call->is_stereo)
        overhear(call, &input_message, text, error);
    else if (call->phase == CALL_OVER)
        overhear(call, &input_call_unanswered, text, error);
    else if (call->phase == CALL_TALKING && !call->is_remark_ignored)
        take_remark(call, text, error);
    voice_call_review(call);
}

static void on_deaf(void *call, const struct error *error)
{
    log_error("cannot detect speech: %s", error->message);
    note_failure(call, SPEECH_RECOGNISE, error);
    voice_call_part(call, "speech_failed");
}

/* The person to whom the call is bridged */

static void ignore_start([[maybe_unused]] void *call, [[maybe_unused]] bool is_key)
{
}

static void on_operator_remark(void *call, const char *text, const struct error *error)
{
    overhear(call, &input_operator_message, text, error);
    voice_call_review(call);
}

static void listen_if(struct voice_call *call, enum side side, bool listens)
{
    if (!listens) {
        hearing_free(call->hearings[side]);
        call->hearings[side] = NULL;
    } else if (!call->hearings[side]) {
        bool is_caller = side == SIDE_CALLER;
        call->hearings[side] = hearing_new(&(struct hearing_options){
            call->loop, call->voice->runtime->fetcher, call->voice->detectors, call->line.sample_rate, call->settings,
            is_caller ? on_start : ignore_start, on_pause, is_caller ? on_remark : on_operator_remark, on_deaf, call});
    }
}

void turn_taking_follow_phase(struct voice_call *call)
{
    listen_if(call, SIDE_CALLER, call->phase == CALL_TALKING || call->phase == CALL_BRIDGED);
    listen_if(call, SIDE_COMPANY, call->phase == CALL_BRIDGED);
    /* Last words are said, whatever was being heard. */
    if (call->is_interrupted && call->phase != CALL_TALKING && call->phase != CALL_OVER) {
        call->lost_answer = false;
        go_on(call);
    }
}

/* The voice */

static void on_clause(void *call)
{
    stopwatch_enter(&((struct voice_call *)call)->stopwatch, STAGE_SYNTHESIS);
}

static void on_audio(void *data, struct slice audio, bool is_aside)
{
    struct voice_call *call = data;
    call->line.send_audio(call->line.user, audio);
    recorder_queue(call->recorder, audio);
    if (!is_aside && call->stopwatch.is_running && call->stopwatch.stage == STAGE_SYNTHESIS) {
        struct arena *arena = arena_new();
        voice_call_log_take(call, EVENT_VOICE_TURN, arena, stopwatch_stop(&call->stopwatch, arena, call->pause_ms));
    }
    if (!is_aside)
        call->failures[SPEECH_SYNTHESISE] = 0;
    voice_call_review(call);
}

static void on_mark(void *call, int64_t id)
{
    line_send_format(call, "{\"type\":\"mark\",\"id\":%lld}", (long long)id);
}

static void on_progress(void *call)
{
    voice_call_review(call);
}

static void on_synthesis_failure(void *data, const struct error *error)
{
    struct voice_call *call = data;
    bool gives_up = note_failure(call, SPEECH_SYNTHESISE, error);
    call->stopwatch.is_running = false;
    turn_taking_fall_silent(call);
    if (gives_up)
        voice_call_drop(call, "speech_failed", NULL);
    else
        apologise(call);
    voice_call_review(call);
}

static void on_file_failure(void *call, const struct error *error)
{
    log_failure(call, "playback", error);
}

/* The conversation */

/* One that has no voice of its own speaks in that of the one before it. */
static void take_voice_of(struct voice_call *call, const char *name)
{
    const struct responder *responder = responder_in(call->catalog, name);
    call->is_scripted = responder && responder->class->takes_events;
    call->settings = responder && responder->voice ? responder->voice : call->settings;
    if (call->hearings[SIDE_CALLER])
        hearing_set_voice(call->hearings[SIDE_CALLER], call->settings);
}

void turn_taking_begin(struct voice_call *call, const char *agent)
{
    take_voice_of(call, agent);
    call->speaker = speaker_new(call->arena,
                                &(struct speaker_options){call->loop, call->voice->runtime->fetcher, call->voice->cache,
                                                          call->line.sample_rate, on_clause, on_audio, on_mark,
                                                          on_progress, on_synthesis_failure, on_file_failure, call});
    turn_taking_follow_phase(call);
}

void turn_taking_hear_text(struct voice_call *call, struct slice text)
{
    call->is_message_streamed = call->has_spoken = true;
    if (!call->is_stereo && !call->is_line_gone)
        speaker_add(call->speaker, call->settings, call->control.told_seq, text);
}

/* A picture or a file comes as its address alone. */
static bool is_address(const char *text)
{
    return (text_starts_with(text, "https://") || text_starts_with(text, "http://")) && !strchr(text, ' ');
}

static void say(struct voice_call *call, const struct event *event, const char *text)
{
    call->has_spoken = true;
    if (call->is_stereo || call->is_line_gone)
        return;
    if (json_get(event->data, "audio") && !json_get(event->data, "tts"))
        speaker_play(call->speaker, &settings_of(call->catalog)->allowed_networks, event->seq - 1, text);
    else if (!is_address(text))
        speaker_say(call->speaker, call->settings, event->seq - 1, text);
}

static void hear_message(struct voice_call *call, const struct event *event)
{
    const char *text = json_slice(json_get(event->data, json_get(event->data, "tts") ? "tts" : "text")).data;
    call->sounds_russian |= strpbrk(text, "\xD0\xD1") != NULL; /* the first bytes of Cyrillic letters */
    if (event_is_from_user(event)) {
        call->scripted_timeout_ms = 0;
        return;
    }
    if (call->is_message_streamed)
        speaker_end_message(call->speaker);
    else
        say(call, event, text);
    call->is_message_streamed = false;
}

void turn_taking_hear_event(struct voice_call *call, const struct event *event)
{
    const json *timeout = json_get(json_get(event->data, "analytics"), "no_input_timeout_ms");
    if (event_is(event, EVENT_MESSAGE)) {
        hear_message(call, event);
    } else if (event_is(event, EVENT_APPROVAL_REQUESTED)) {
        say(call, event, json_slice(json_get(event->data, "text")).data);
    } else if (event_is(event, EVENT_HANDOFF)) {
        take_voice_of(call, json_get_text(event->data, "to"));
    } else if (event_is(event, EVENT_TOOL_STARTED)) {
        call->open_tools++;
    } else if (event_is(event, EVENT_TOOL_FINISHED)) {
        call->open_tools -= call->open_tools > 0;
    } else if (event_is(event, EVENT_ERROR)) {
        apologise(call);
    } else if (event_is(event, EVENT_TURN_DONE)) {
        call->open_tools = 0;
        call->has_filled = false;
    } else if (text_starts_with(event->type, "operator.")) {
        call->expects_operator = !event_is(event, EVENT_OPERATOR_LEFT);
    } else if (timeout) {
        call->scripted_timeout_ms = json_integer(timeout);
    }
    if (call->stopwatch.stage != STAGE_RECOGNITION &&
        (call->stopwatch.stage != STAGE_SERVER || event_is_from_user(event)))
        stopwatch_enter(&call->stopwatch, call->open_tools    ? STAGE_TOOLS
                                          : call->is_scripted ? STAGE_SCENARIO
                                                              : STAGE_MODEL);
}

static void prompt_or_part(struct voice_call *call)
{
    if (call->silences > call->settings->silence_prompts)
        voice_call_part(call, "no_input");
    else
        voice_call_submit(call, &input_call_say, "text", turn_taking_phrase(call, PHRASE_SILENCE_PROMPT));
}

void turn_taking_prompt(struct voice_call *call)
{
    call->has_spoken = call->stopwatch.is_running = false;
    call->scripted_timeout_ms = 0;
    if (++call->silences <= MAX_SCRIPTED_PROMPTS && call->is_scripted)
        voice_call_submit(call, &input_call_event, "event", "speechNotRecognized");
    else
        prompt_or_part(call);
}

void turn_taking_fill(struct voice_call *call)
{
    call->has_filled = true;
    speaker_say(call->speaker, call->settings, SPEAKER_ASIDE, call->settings->filler);
}

void turn_taking_cover_recognition(struct voice_call *call)
{
    call->has_covered_recognition = true;
    speaker_resume(call->speaker);
    speaker_say(call->speaker, call->settings, SPEAKER_ASIDE, turn_taking_phrase(call, PHRASE_FILLER));
}

void turn_taking_note_done(struct voice_call *call, const struct input_kind *kind, const struct error *refusal)
{
    if (call->phase != CALL_TALKING)
        return;
    if (kind == &input_call_event && !call->has_spoken && !hearing_is_busy(call->hearings[SIDE_CALLER]))
        prompt_or_part(call);
    else if (kind == &input_message && refusal)
        apologise(call);
}
