/* What happens to a conversation when nobody writes: its responder's timer fires, or it ends as idle. */
#pragma once
#include "conversation/turn.h"

/*
 * After the delay, and also after a restart, the responder gets CUE_TIMER with a copy of data, which may be NULL. A
 * conversation has one timer; the user's next input, a switch, a takeover or the end cancels it.
 */
void alarm_set(struct turn *turn, int64_t delay_ms, const json *data);
void alarm_cancel(struct turn *turn);

/* The rest is private to this folder. */
struct alarms;

extern const struct input_kind input_alarm; /* for a conversation that may be due */

struct alarms *alarms_start(struct dialog *dialog);

/* A timer for this time has been stored. Accepts NULL. */
void alarms_expect(struct alarms *alarms, int64_t time_ms);

/* Drain the dialog first. Accepts NULL. */
void alarms_stop(struct alarms *alarms);
