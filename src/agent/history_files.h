/* What a model is told and shown of the files in messages. Private to history.c. */
#pragma once
#include "agent/history_fit.h"
#include "conversation/turn.h"

/* Adds a note on each file to the entry's text, with a document's own text, and gives it the pictures. */
void history_add_files(struct arena *arena, const struct turn *turn, const json *message, struct entry *entry);

/* Leaves only the newest pictures, as many as fit in half of the budget but at least one, and counts their tokens. */
void history_fit_pictures(struct history *history, int64_t budget_tokens);
