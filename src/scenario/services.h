/* Answers, on the loop, what a turn's scripts ask: an HTTP request, a function's call, or the model's choice of intent.
 */
#pragma once
#include "conversation/functions/function_calls.h"
#include "conversation/telemetry.h"
#include "scenario/scenario.h"
#include "scenario/script_http.h"

enum { SERVICES_MAX_PER_TURN = 30 };

/* Zero it and set the fields above the line. One question is open at a time. */
struct services {
    struct turn *turn;
    const struct scenario *scenario;
    void (*on_answer)(void *user, const json *answer); /* once for each question, perhaps at once */
    void *user;

    unsigned question_count;
    struct script_http http;
    const json *http_request;
    struct model_call *model_call;
    struct model_watch watch;
    const json *intents;
    struct caller caller;
    struct toolset toolset;
    struct calls calls;
    const json *requested_calls;
    bool is_approved, is_calling;
};

void services_ask(struct services *services, const struct question *question);

/* Runs a call that the user has approved. The answer is {ok, result or error}. */
void services_run_approved(struct services *services, const json *call);

/* Ends the open question early, unless it is a write that has started. */
void services_interrupt(struct services *services);
