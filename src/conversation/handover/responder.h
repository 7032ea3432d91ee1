/* Whatever can hold a conversation. Each such resource compiles to a struct that starts with a responder. */
#pragma once
#include "conversation/call/voice_settings.h"
#include "conversation/turn.h"

struct draft;
struct responder;

/* Why a responder is asked to respond. */
struct cue {
    enum {
        CUE_INPUT,  /* the user's message or decision is logged */
        CUE_SWITCH, /* it has just been given the conversation */
        CUE_RETURN, /* the conversation has come back to it */
        CUE_TIMER,  /* the time that it set with alarm_set has come */
        CUE_EVENT,  /* something has happened on the call, or an event has been sent */
    } kind;
    const json *approved_call; /* with CUE_INPUT; if set, it is to run first */
    bool has_declined;         /* with CUE_INPUT: the user has turned a call down */
    const char *state;         /* with CUE_RETURN or CUE_EVENT; may be NULL */
    const char *event;         /* with CUE_EVENT, as a scenario names it; for when there is no state */
    const json *data;          /* what came with the switch, the return, the timer or the event; may be NULL */
};

/* greet and respond each lead to one turn_finish or switch_apply. */
struct responder_class {
    void (*greet)(struct turn *turn, const struct responder *responder);
    /* Optional. Runs first in a new conversation, even one that gets no greeting, and leads to one call of then. */
    void (*prepare)(struct turn *turn, const struct responder *responder, void (*then)(struct turn *turn));
    /* cue lives until this returns, and what it points to as long as the turn. */
    void (*respond)(struct turn *turn, const struct responder *responder, const struct cue *cue);
    /* Optional. For a turn that has its message and must not be committed; leads to one draft_ask. */
    void (*draft)(struct turn *turn, const struct responder *responder, struct draft *draft);
    /* Optional. Refuses a return to a state that it does not have. */
    struct error *(*check_state)(struct arena *arena, const struct responder *responder, const char *state);
    /* It is a script: it hears of silence and of a hang-up, and its turn is never cut short by the user's voice. */
    bool takes_events;
};

struct responder {
    const struct responder_class *class;
    const char *name;
    const char *language; /* NULL where it follows the user */
    bool is_active, is_public;
    const json *groups;                 /* if set, only for users in one of them */
    bool is_listener;                   /* it never speaks, and so may run while an operator does */
    const char *listener;               /* the name of the one that stands in for it while an operator talks, or NULL */
    const struct transfer *transfer;    /* where it sends a caller who wants a person, or NULL */
    const struct voice_settings *voice; /* NULL where it has none */
};

/* Reads "active", "visibility" and "voice". */
[[nodiscard]] struct error *responder_compile(struct compilation *compilation, const json *config,
                                              const struct responder_class *class, struct responder *out);

/* The unchecked configuration of the agent or scenario that another resource names. */
[[nodiscard]] struct error *responder_peek(struct compilation *compilation, const char *name, const json **out);

/* Finds an agent, or else a scenario, that is active and open to a user in these groups. *out is set if it exists. */
[[nodiscard]] struct error *responder_look_up(struct arena *arena, const struct catalog *catalog, const char *name,
                                              const json *groups, const struct responder **out);

/* Whatever its state, or NULL. */
const struct responder *responder_in(const struct catalog *catalog, const char *name);

/* As responder_look_up, for the turn's conversation. */
[[nodiscard]] struct error *responder_find(struct turn *turn, const char *name, const struct responder **out);

/* Has whoever holds the conversation respond to something that is no message. It is silent while an operator talks. */
void responder_prompt(struct turn *turn, const struct cue *cue);
