/* Telling the model the time, with no change to what it has been sent before. Private to history.c. */
#pragma once
#include "agent/history_fit.h"

/* What the note on a user's message may take. Call it for each, in order. */
int64_t history_count_time_note(struct history *history, int64_t sent_at_ms);

/*
 * The request gets the date, and the time of the day's first message. A message gets a time of its own only where it
 * is a minute or more from the one that was told last.
 */
void history_tell_time(struct history *history, size_t first, const char *zone, int64_t now_ms,
                       struct model_request *request);
