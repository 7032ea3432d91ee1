/* One call. Private to this folder: call.c opens and closes it, line.c reads its line, turn_taking.c holds the talk. */
#pragma once
#include "call/hearing.h"
#include "call/recorder.h"
#include "call/speaker.h"
#include "call/stopwatch.h"
#include "call/voice.h"
#include "conversation/call/call_control.h"

struct voice {
    struct arena *arena;
    const struct tool_runtime *runtime;
    struct dialog *dialog;
    struct detectors *detectors;
    struct phrase_cache *cache;
    LIST_HEAD(, voice_call) calls;
    size_t call_count;
    bool is_stopping, is_idle;
    struct timer goodbyes, deadline;
};

enum call_phase {
    CALL_OPENING,
    CALL_TALKING,      /* the caller is listened to only now, and when bridged */
    CALL_TRANSFER_DUE, /* once the last words have been heard */
    CALL_TRANSFERRING,
    CALL_BRIDGED,
    CALL_PARTING, /* the line closes once the last words have been heard */
    CALL_OVER,
};

/* What a call may be waiting out. */
enum call_wait { WAIT_NONE, WAIT_SILENCE, WAIT_RECOGNITION, WAIT_TOOL, WAIT_TRANSFER };

struct voice_call {
    struct arena *arena;
    struct voice *voice;
    struct voice_line line;
    struct loop *loop;
    const struct catalog *catalog; /* the voices stay as they were when the call began */
    struct call_control control;
    LIST_ENTRY(voice_call) link;

    enum call_phase phase;
    const char *end_reason, *shown_state;
    const json *transfer;
    bool is_start_stored, has_conversation_ended, is_on_hold, is_stereo, is_line_gone;
    int64_t opened_at_ms;
    int64_t audio_until_ms, messages_until_ms; /* how far each would reach if it had come at the allowed rate */
    struct task review;
    struct timer time_limit, wait;
    enum call_wait waits_for;

    const struct voice_settings *settings;
    struct hearing *hearings[SIDE_COUNT];
    struct speaker *speaker;
    struct recorder *recorder;
    struct stopwatch stopwatch;

    bool is_scripted, sounds_russian, expects_operator;
    bool is_message_streamed;                        /* the speaker has had the text of the next message event */
    bool is_interrupted, was_cut_short, lost_answer; /* by the remark that is being heard */
    bool has_typed, is_remark_ignored, has_covered_recognition; /* likewise of that remark */
    bool has_filled, has_spoken;                                /* in this turn */
    int64_t open_tools, silences, scripted_timeout_ms, pause_ms;
    int64_t failures[SPEECH_JOB_COUNT]; /* in a row */
};

/* call.c */

/* Soon it looks at how things stand, and takes the next step. Call it after any change. */
void voice_call_review(struct voice_call *call);

/* Submits an input with at most one field. */
void voice_call_submit(struct voice_call *call, const struct input_kind *kind, const char *key, const char *value);

/* Takes the arena, which holds the data. */
void voice_call_log_take(struct voice_call *call, const char *type, struct arena *arena, const json *data);

/* Says the goodbye, and then ends the call and its conversation. */
void voice_call_part(struct voice_call *call, const char *reason);

/* line.c */

/* fields may be NULL. */
void line_send(const struct voice_call *call, const char *type, const json *fields);
[[gnu::format(printf, 2, 3)]] void line_send_format(const struct voice_call *call, const char *format, ...);

void line_fail_transfer(struct voice_call *call, const char *reason);

/* turn_taking.c */

void turn_taking_begin(struct voice_call *call, const char *agent);
void turn_taking_hear_event(struct voice_call *call, const struct event *event);
void turn_taking_hear_text(struct voice_call *call, struct slice text);
void turn_taking_note_done(struct voice_call *call, const struct input_kind *kind, const struct error *refusal);

/* Starts or stops listening to each side, as the phase asks. Not for a callback of a hearing. */
void turn_taking_follow_phase(struct voice_call *call);

/* Stops the voice and the turn behind it, and leaves in the log only what was heard. */
void turn_taking_fall_silent(struct voice_call *call);

void turn_taking_prompt(struct voice_call *call);
void turn_taking_fill(struct voice_call *call);
void turn_taking_cover_recognition(struct voice_call *call);
const char *turn_taking_phrase(const struct voice_call *call, enum stock_phrase phrase);
