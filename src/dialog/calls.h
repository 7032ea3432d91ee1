/* The calls of one model step. Reads run side by side, writes in order, and each is logged with one result. */
#pragma once
#include "dialog/turn.h"
#include "tool/dispatch.h"

/* Zero it and set the fields above the line. One serves a whole turn. */
struct calls {
    struct turn *turn;
    const struct functions *functions;
    const struct caller *caller;
    void (*on_done)(void *user); /* every call has its result, or one awaits approval */
    void *user;

    LIST(struct call) list;
    LIST(const json *) unknown_outcomes;
    struct task next_step;
};

struct calls_options {
    bool is_approved;
    bool was_cut_off; /* the model ran out of output, which explains broken arguments */
};

/* requested is an array of {id, name, arguments}. on_done runs once, later. */
void calls_run(struct calls *calls, const json *requested, struct calls_options options);
void calls_interrupt(struct calls *calls);

void calls_log_result(struct turn *turn, const json *call, const struct tool_outcome *outcome);
