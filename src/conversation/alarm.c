/* The store holds every time; memory holds only the two earliest, so a waiting conversation costs none. */
#include "conversation/alarm.h"

#include "base/clock.h"
#include "conversation/conversation.h"
#include "work/scheduler.h"

#include <stdlib.h>
#include <sys/param.h>

/* The tick only compares times, so that a change of idle_timeout or of the clock is noticed. */
enum { TICK_MS = SECOND_MS, PAUSE_MS = 20, BATCH = 200, MAX_RINGING = 5 * BATCH };

struct alarms {
    struct work_source source;
    struct dialog *dialog;
    int64_t next_wake_at, oldest_activity_at;
    size_t ringing;

    int64_t idle_since;
    struct conversations_due due;
};

void alarm_set(struct turn *turn, int64_t delay_ms, const json *data)
{
    turn->row.wake_at = clock_now_ms() + MAX(delay_ms, 0);
    turn_set_state(turn, STATE_TIMER, json_clone(turn->arena, data));
}

void alarm_cancel(struct turn *turn)
{
    if (turn->row.wake_at)
        turn_set_state(turn, STATE_TIMER, NULL);
    turn->row.wake_at = 0;
}

static void on_rung(void *alarms, [[maybe_unused]] const struct error *error)
{
    ((struct alarms *)alarms)->ringing--;
}

/* A busy conversation is left for a later sweep. */
static bool ring_unless_busy(struct alarms *alarms, const char *id)
{
    const struct conversation *conversation = map_get(&alarms->dialog->conversations, id);
    if (conversation && (conversation->turn || conversation->inbox_length))
        return false;
    alarms->ringing++;
    dialog_submit_own(alarms->dialog, &input_alarm, id, on_rung, alarms);
    return true;
}

static int64_t idle_timeout_ms(const struct alarms *alarms)
{
    const struct catalog_source *catalogs = alarms->dialog->catalogs;
    return settings_of(catalogs->current(catalogs))->idle_timeout_ms;
}

static int64_t next_due_at(const struct alarms *alarms)
{
    return MIN(alarms->next_wake_at, alarms->oldest_activity_at + idle_timeout_ms(alarms));
}

static void wait_for_next(struct alarms *alarms, int64_t least_ms)
{
    int64_t now = scheduler_now_ms(alarms->source.scheduler);
    work_end_round(&alarms->source, MAX(now + least_ms, MIN(next_due_at(alarms), now + TICK_MS)));
}

static void find_due(struct transaction *transaction, void *data)
{
    struct alarms *alarms = data;
    alarms->due = conversations_find_due(transaction, alarms->source.round.now_ms, alarms->idle_since, BATCH);
}

static void on_found(void *data)
{
    struct alarms *alarms = data;
    bool is_stuck = alarms->due.ids.count;
    alarms->next_wake_at = MIN(alarms->next_wake_at, alarms->due.next_wake_at);
    alarms->oldest_activity_at = MIN(alarms->source.round.now_ms, alarms->due.oldest_activity_at);
    LIST_EACH (id, alarms->due.ids)
        is_stuck &= !ring_unless_busy(alarms, *id);
    wait_for_next(alarms, is_stuck ? TICK_MS / 4 : PAUSE_MS);
}

static void begin_round(void *data)
{
    struct alarms *alarms = data;
    int64_t now = alarms->source.round.now_ms;
    if (alarms->source.round.takes_over)
        alarms->next_wake_at = 0;
    if (alarms->dialog->is_draining) {
        work_end_round(&alarms->source, WORK_NEVER);
    } else if (next_due_at(alarms) > now || alarms->ringing >= MAX_RINGING) {
        wait_for_next(alarms, PAUSE_MS);
    } else {
        alarms->next_wake_at = WORK_NEVER;
        alarms->idle_since = now - idle_timeout_ms(alarms);
        work_step(&alarms->source, WORK_CONCURRENT_WRITE, find_due, on_found);
    }
}

struct alarms *alarms_start(struct dialog *dialog)
{
    struct alarms *alarms = memory_zeroed(sizeof *alarms);
    *alarms = (struct alarms){.source = {.name = "the search for timers and idle conversations",
                                         .begin = begin_round,
                                         .user = alarms,
                                         .wakes_to_take_over = true},
                              .dialog = dialog};
    work_start(&alarms->source, dialog->runtime->scheduler, WORK_AT_ONCE);
    return alarms;
}

void alarms_expect(struct alarms *alarms, int64_t time_ms)
{
    if (!alarms || time_ms >= alarms->next_wake_at)
        return;
    alarms->next_wake_at = time_ms;
    work_wake_at(&alarms->source, time_ms);
}

void alarms_stop(struct alarms *alarms)
{
    if (alarms)
        work_stop(&alarms->source);
    free(alarms);
}
