/* One filling of a form, as form_state.c keeps it. Private to this folder. */
#pragma once
#include "agent/form/form.h"

struct standing {
    const struct field *next; /* to ask for */
    bool is_filled;
};

/* Sets skipped answers aside, and brings the conversation's statuses up to date. */
struct standing progress_review(struct turn *turn, const struct form *form);

/* These return why they refuse, or NULL. */
const char *progress_answer(struct turn *turn, const struct form *form, const struct field *field, const json *answer);
const char *progress_decline(struct turn *turn, const struct form *form, const struct field *field);

/* Whether the answers have left the server, or may have, and so can no longer change. */
bool progress_is_sent(const struct turn *turn, const struct form *form);

/* Whether the user has been elsewhere since that, and has come back to this form. */
bool progress_is_revisited(const struct turn *turn, const struct form *form);

void progress_start_anew(struct turn *turn, const struct form *form);

/* Goes back to the filling before if this one only repeats it, unless the user has been asked about that since. */
bool progress_drop_repeat(struct turn *turn, const struct form *form);
