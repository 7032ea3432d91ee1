/* What each submit sent and what came of it: the conversation's "submissions". */
#pragma once
#include "conversation/turn.h"

enum { SUBMISSIONS_MAX = 100, SUBMISSION_MAX_OUTCOME_BYTES = 4096 };

/* Adds one whose status is unknown, which is what a crash then leaves. Past the limit the oldest goes, a failed one
 * first. */
void submission_record_open(struct turn *turn, const char *agent, const char *action, const json *answers);

/* For the one that was just opened. finished is {ok, result or error}. */
void submission_record_close(struct turn *turn, const json *finished);

/* Of a submit that failed so. */
const char *submission_status_of(enum error_code code);
