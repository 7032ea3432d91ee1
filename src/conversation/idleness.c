/* What happens to a conversation that is due: its timer fires, or it ends as idle. */
#include "base/clock.h"
#include "conversation/alarm.h"
#include "conversation/handover/responder.h"

static void fire_timer(struct turn *turn)
{
    const struct cue cue = {CUE_TIMER, .data = state_get(turn->state, STATE_TIMER)};
    const struct responder *responder;
    alarm_cancel(turn);
    turn_log(turn, EVENT_TIMER_FIRED, json_new_object(turn->arena));
    turn_accept(turn);
    struct error *error = responder_find(turn, turn->row.agent, &responder);
    if (error)
        turn_finish(turn, error);
    else
        responder->class->respond(turn, responder, &cue);
}

/* It looks again, since a message may have come first. */
static void begin_alarm(struct turn *turn)
{
    int64_t now = clock_now_ms();
    if (turn->row.wake_at && turn->row.wake_at <= now) {
        fire_timer(turn);
        return;
    }
    if (!turn->row.wake_at && now - turn->row.updated_at >= turn->settings->idle_timeout_ms)
        turn->end_reason = "idle_timeout";
    turn_finish(turn, NULL);
}

const struct input_kind input_alarm = {.begin = begin_alarm};
