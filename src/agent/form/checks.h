/* Answers that only a backend can judge: a field's "check" and "choices". */
#pragma once
#include "agent/form/form.h"
#include "conversation/functions/function_calls.h"

struct field_checks {
    struct function_ref check, choices;
    const struct expression *list; /* where the choices are in the result, or NULL */
    const char *value_key;         /* the member of a choice that is the answer, or NULL */
    json *inputs;                  /* an object of the fields that the calls read, its own among them */
};

/* For the field that was added to the form last. Errors and advice point into its config. */
[[nodiscard]] struct error *checks_compile(struct compilation *compilation, struct form *form, const json *names,
                                           const struct tool_list *own_tools, struct error **advice);

/* Zero it and set the fields above the line. It lives in the turn's arena. */
struct checking {
    struct builtin_scope *scope;
    const struct form *form;
    const json *earlier_answers; /* one of them comes back when its correction is refused */
    json *refused;               /* {field: why}, which is added to */
    void (*on_done)(void *user);
    void *user;

    json *choices; /* {field: those that were fetched}, for the model */
    const struct field *field;
    enum { CHECKING_CHOICE, CHECKING_ANSWER, CHECKING_NEXT_CHOICES } step;
    struct toolset toolset;
    struct calls calls;
    struct task task;
};

/* Checks every answer that is new or whose inputs have changed, then fetches the next field's choices. on_done runs
 * once, later. */
void checking_start(struct checking *checking);
void checking_interrupt(struct checking *checking);
