/*
 * One input's time with its conversation: it loads the state and a bounded tail of the log, appends, and ends.
 * For this folder and for responders. turn.c runs the turn, and journal.c its log.
 */
#pragma once
#include "conversation/dialog.h"
#include "conversation/remark.h"
#include "conversation/settings.h"
#include "conversation/state.h"
#include "store/store.h"

struct turn;

/* What an input need not wait for. A write that has started always finishes. */
enum input_urgency {
    INPUT_WAITS,
    INPUT_STOPS_LISTENER, /* people talk to each other; the listener catches up afterwards */
    INPUT_STOPS_ANSWER,   /* it also goes ahead of the inputs that wait */
};

struct input_kind {
    /* Leads to one turn_refuse or turn_finish, at once or later. */
    void (*begin)(struct turn *turn);
    bool makes_conversation;
    bool allows_ended;
    enum input_urgency urgency;
    bool needs_no_history; /* so the tail is loaded only where a turn, an approval or a call is open */
    /* If set, the input goes first and interrupts the running turn, which then ends the conversation for this reason.
     */
    const char *(*ends_for)(const struct dialog_input *input);
};

struct commit_waiter {
    size_t event_count;
    void (*resume)(void *user, const struct error *error);
    void *user;
};

struct side_write {
    /* On a worker, after the log's own rows, and again after a rollback. data must not change meanwhile. */
    void (*run)(struct transaction *transaction, void *data);
    void (*on_stored)(void *data); /* optional; on the loop */
    void *data;
};

struct side_writes {
    LIST(struct side_write) list;
};

struct journal {
    LIST(struct event) events;
    size_t first_new, submitted, stored, published; /* counts of events */
    size_t acknowledging;                           /* nothing is published before this many are stored */
    int64_t stored_seq;
    LIST(struct commit_waiter) waiters;
    struct side_writes side_writes; /* for the next commit */
    bool wants_commit, is_writing;
    struct task flush;
    const struct error *failure;

    struct buffer text; /* of the message that is being streamed */
    size_t published_text_bytes;
};

struct turn {
    struct arena *arena;
    struct conversation *conversation;
    struct dialog_input *input;
    const struct tool_runtime *runtime;
    const struct catalog *catalog;
    const struct settings *settings;

    struct conversation_row row;
    json *state; /* change it through turn_set_state */
    bool state_has_changed;
    struct journal journal;

    /* Whoever is waiting on a model or a tool sets this, and must then lead to turn_finish. */
    void (*on_interrupt)(void *user);
    void *interrupt_user;
    bool has_begun; /* it has loaded */
    bool is_interrupted;
    bool is_talked_over;    /* it was interrupted by a person, which is no failure */
    const char *end_reason; /* if set, turn_finish ends the conversation */

    unsigned switch_count;
    bool has_news;      /* a question or a doubt, which the inputs that wait have not heard of */
    bool has_new_task;  /* the user has begun something that is not done yet */
    bool has_given_way; /* to a later message, whose turn answers both */
    struct {
        bool has_message;
        enum remark remark;
    } elsewhere;                    /* what waits on other nodes */
    LIST(const json *) side_usages; /* of the model calls that are no step of the history */

    struct span span;
    const char *provider; /* of the last model that was asked, for the span */

    json *answer;
    const struct error *error;
    struct store_job load; /* its arena is set while it runs */
    bool is_held_elsewhere;
    struct event earlier_request, earlier_answer; /* those of the input's request_key */
};

void turn_begin(struct conversation *conversation, struct dialog_input *input);

/* Cancels the model and reads, never a started write. With a reason, the conversation ends too. */
void turn_interrupt(struct turn *turn, const char *end_reason);

/* Ends a turn that has logged nothing. */
void turn_refuse(struct turn *turn, const struct error *error);

/* Marks the turn as running, so that a crash is noticed, and commits what is logged without waiting for the disk. */
void turn_accept(struct turn *turn);

/* Commits, then answers. error may be NULL, and is copied. */
void turn_finish(struct turn *turn, const struct error *error);

/* Logs the error and the turn.done that close a running turn whose events start at this index. */
json *turn_log_closing(struct turn *turn, size_t first_event, const struct error *error);

/* A NULL value removes the key. The state is stored with the next commit. */
void turn_set_state(struct turn *turn, enum state_key key, const json *value);

/* The key's object, which is made if need be, to change in place until the next commit. */
json *turn_edit_state(struct turn *turn, enum state_key key);

/* data must live in the turn's arena. Nothing reaches the disk before turn_commit. */
void turn_log(struct turn *turn, const char *type, const json *data);
json *turn_log_message(struct turn *turn, const char *role, struct slice text);

/* The newest message of this role in the loaded tail, or of any for NULL. Valid until the next event is logged. */
const struct event *turn_last_message(const struct turn *turn, const char *role);

/* As turn_log, for an event that the dialog's observer hears. Change the state first. True if one passes it on. */
bool turn_announce(struct turn *turn, const char *type, const json *data);

/* The second half of that, for an event that was logged earlier in this turn. */
void turn_tell_observer(struct turn *turn, size_t event_index);

/* Adds rows of another table to the transaction that stores what has been logged so far. */
void turn_write_with_log(struct turn *turn, struct side_write write);

/* Stores what is logged, and then publishes it. resume may be NULL; it runs later, with the store's error if any. */
void turn_commit(struct turn *turn, void (*resume)(void *user, const struct error *error), void *user);

/* Streams text at once. Events that still wait for the disk go out first, so that the order holds. */
void turn_stream_text(struct turn *turn, struct slice text);

/* Gives a whole message as a model's would come: as a delta, then logged. Returns it, or NULL if the text is blank. */
json *turn_say(struct turn *turn, const char *text);

/* The text that has been streamed is no part of the message after all. */
void turn_drop_text(struct turn *turn);

/* Logs the streamed text as a message. Returns the message, or NULL if there was no text. */
json *turn_end_text(struct turn *turn);
