/* Whatever can hold a conversation. Each such resource compiles to a struct that starts with a responder. */
#pragma once
#include "dialog/turn.h"

struct responder;

/* Each leads to one turn_finish. */
struct responder_class {
    void (*greet)(struct turn *turn, const struct responder *responder);
    /* The user's input is logged. approved_call, if set, is to run first. */
    void (*respond)(struct turn *turn, const struct responder *responder, const json *approved_call);
};

struct responder {
    const struct responder_class *class;
    const char *name;
    bool is_active, is_public;
    const json *groups; /* if set, only for users in one of them */
};

/* Reads "active" and "visibility". */
[[nodiscard]] struct error *responder_compile(struct compilation *compilation, const json *config,
                                              const struct responder_class *class, struct responder *out);

/* Finds one that is active and open to the conversation's groups. */
[[nodiscard]] struct error *responder_find(struct turn *turn, const char *name, const struct responder **out);
