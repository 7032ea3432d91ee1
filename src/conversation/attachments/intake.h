/*
 * The files of the input that a turn is for: uploads named by fields.attachments, then the input's own. They are read
 * before the message is logged, so that it keeps its place among the inputs and is stored whole or not at all.
 */
#pragma once
#include "conversation/turn.h"

size_t intake_count(const struct dialog_input *input);

/* Refuses a message that has neither text nor files. */
[[nodiscard]] struct error *intake_check(struct turn *turn);

enum intake_purpose {
    INTAKE_FOR_MODEL, /* a user's files are read */
    INTAKE_FOR_USER,  /* an operator's are only kept */
};

/* Leads to one call of then, at once if there are no files; or else refuses the turn. */
void intake_start(struct turn *turn, enum intake_purpose purpose, void (*then)(struct turn *turn));

/* What has not been read yet is kept unread. */
void intake_interrupt(struct turn *turn);

/* Logs the input's message with its files. Transcripts join its text, and its "documents" has their text by id. */
json *intake_log_message(struct turn *turn, const char *role);

/* Whether the input brings the same as this logged message did. */
bool intake_is_same(const struct dialog_input *input, const json *message);
