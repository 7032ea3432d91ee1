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

/* What skip_if and a check's arguments read. */
const json *progress_context(struct turn *turn, const struct form *form);

/* With no check of its own. NULL takes the answer away. */
void progress_replace_answer(struct turn *turn, const struct form *form, const struct field *field, const json *value);

/* For a field with checks: the answers that they read, and whether no required one among the others is missing. */
json *progress_inputs(const struct turn *turn, const struct form *form, const struct field *field);
bool progress_has_inputs(struct turn *turn, const struct form *form, const struct field *field);

/* Whether it has an answer that its checks have not accepted together with today's inputs. */
bool progress_is_unchecked(const struct turn *turn, const struct form *form, const struct field *field);
void progress_mark_checked(struct turn *turn, const struct form *form, const struct field *field);

/* Opens a form that is done for a change or a cancellation. Dropping that brings back what was sent. */
void progress_begin_amendment(struct turn *turn, const struct form *form, enum form_action action);
void progress_drop_amendment(struct turn *turn, const struct form *form);

bool progress_is_cancelled(const struct turn *turn, const struct form *form);
