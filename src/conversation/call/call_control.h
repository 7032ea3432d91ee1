/*
 * A conversation on a call. The call hears events and text as they are logged, before the disk has them, and so learns
 * what to say, when to transfer and when to hang up. What happens on the line comes back as inputs.
 */
#pragma once
#include "conversation/dialog.h"

#define EVENT_CALL_STARTED "call.started"
#define EVENT_CALL_ENDED "call.ended"
#define EVENT_VOICE_TURN "voice.turn"
#define EVENT_SPEECH_INTERRUPTED "speech.interrupted"
#define EVENT_SPEECH_FAILED "speech.failed"
#define EVENT_TRANSFER_REQUESTED "transfer.requested"
#define EVENT_TRANSFER_ANSWERED "transfer.answered"
#define EVENT_TRANSFER_FAILED "transfer.failed"

/* What a call can tell its conversation. Each names the members of its fields. */
extern const struct input_kind input_call_start; /* channel, sample_rate */
extern const struct input_kind input_call_end;   /* reason, duration_ms */
extern const struct input_kind input_call_note;  /* type, data: an event to log */
extern const struct input_kind input_call_say;   /* text, end_reason: a phrase of the call's own */
/* after_seq, until_seq, text: of the first message between those events only this was heard, and nothing of the rest.
 */
extern const struct input_kind input_call_cut;
extern const struct input_kind input_call_unanswered; /* text, of a caller who has left or has more to say */
extern const struct input_kind input_call_resume;     /* the answer was cut off by a noise, and is still wanted */
/* event, end_reason, for a responder that takes events. Without a handler it says nothing. */
extern const struct input_kind input_call_event;
extern const struct input_kind input_transfer_answered; /* mode */
extern const struct input_kind input_transfer_failed;   /* reason */

/* Zero it and set the fields above the line. No callback may detach it. */
struct call_control {
    struct dialog *dialog;
    const char *conversation_id;
    const char *user_token; /* may be NULL */

    /* During input_call_start: who speaks first. The events of a greeting that nobody has heard yet follow. */
    void (*on_open)(struct call_control *control, const char *agent, const struct catalog *catalog);
    void (*on_event)(struct call_control *control, const struct event *event);
    /* A part of a message, whose event follows. */
    void (*on_text)(struct call_control *control, struct slice text);
    /* An input that call_control_submit was given is done; with an error, it was refused. */
    void (*on_done)(struct call_control *control, const struct input_kind *kind, const struct error *refusal);
    /* The conversation has ended, or is gone. */
    void (*on_close)(struct call_control *control);

    int64_t told_seq;   /* of the last event that it has heard */
    size_t open_inputs; /* notes are not counted */
    bool is_turn_open;  /* whoever began it */
    bool is_attached;
    struct follower *follower;
    struct task telling;
    LIST_HEAD(, call_input) inputs;
};

/* Takes the arena, which holds the fields. The first input must be input_call_start. */
void call_control_submit_take(struct call_control *control, const struct input_kind *kind, struct arena *arena,
                              const json *fields);

/*
 * The user is speaking over the running turn. An agent's model and reads are cancelled, never a started write; a
 * scenario or a listener runs on. Returns whether an answer was lost by it.
 */
bool call_control_talk_over(struct call_control *control);

/* No callback follows. Inputs that were submitted still run. */
void call_control_detach(struct call_control *control);

/* Refuses an agent or a scenario that is missing, inactive, closed to these groups or without a voice. */
[[nodiscard]] struct error *call_check_speaker(struct arena *arena, const struct catalog *catalog, const char *agent,
                                               const json *groups);

/* For this folder. */

/* Ends a call that the log shows as open and no socket holds, and its conversation. */
extern const struct input_kind input_call_lost;

/* For the EVENT_ENDED that was just logged. On a call, hooks wait for its end: for what was heard, and the recording.
 */
void call_announce_end(struct turn *turn);

/* NULL unless the turn's conversation is on a call. */
struct call_control *call_control_of(const struct turn *turn);

/* For input_call_start. The call hears the events from this index on. */
[[nodiscard]] struct error *call_control_attach(struct turn *turn, const char *agent, size_t first_event);

void call_control_note_event(struct turn *turn);
void call_control_withdraw_turn(struct turn *turn); /* another node has taken the numbers of its events */
void call_control_stream_text(struct turn *turn, struct slice text);
