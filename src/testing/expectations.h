/* Whether what happened in a step is what the step expects. The judge is asked elsewhere. */
#pragma once
#include "base/json.h"

struct happenings {
    struct buffer text;   /* all that the agents said */
    json *calls;          /* that ran: [{name, arguments}] */
    json *asked;          /* that the model made, whether or not they ran: names */
    json *handoffs;       /* the names of their targets */
    const json *approval; /* the question that is waiting, if any */
    const json *conversation;
};

/* One error for each expectation that is not met, pointing into the step. */
struct error *expectations_check(struct arena *arena, const json *step, const struct happenings *happenings);
