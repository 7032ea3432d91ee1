/* The store holds every time; memory holds only the two earliest, so a waiting conversation costs none. */
#include "conversation/alarm.h"

#include "base/clock.h"
#include "base/log.h"
#include "conversation/conversation.h"

#include <stdlib.h>
#include <sys/param.h>

/* The tick only compares times, so that a change of idle_timeout or of the clock is noticed. */
enum { TICK_MS = SECOND_MS, PAUSE_MS = 20, BATCH = 200, MAX_RINGING = 5 * BATCH };

struct alarms {
    struct dialog *dialog;
    int64_t next_wake_at, oldest_activity_at;
    struct timer tick;
    size_t ringing;

    struct store_job sweep; /* its arena is set while it runs */
    int64_t swept_at, idle_since;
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

struct ring {
    struct dialog_input input;
    struct arena *arena;
    struct alarms *alarms;
};

static void on_rung(void *data, [[maybe_unused]] const json *answer, [[maybe_unused]] const struct error *error)
{
    struct ring *ring = data;
    ring->alarms->ringing--;
    dialog_let_go(ring->alarms->dialog);
    arena_free(ring->arena);
}

/* A busy conversation is left for a later sweep. */
static bool ring_unless_busy(struct alarms *alarms, const char *id)
{
    const struct conversation *conversation = map_get(&alarms->dialog->conversations, id);
    if (conversation && (conversation->turn || conversation->inbox_length))
        return false;
    struct arena *arena = arena_new();
    struct ring *ring = ARENA_NEW(arena, struct ring);
    *ring =
        (struct ring){{.kind = &input_alarm, .conversation_id = text_copy(arena, id), .on_done = on_rung, .user = ring},
                      arena,
                      alarms};
    alarms->ringing++;
    dialog_hold(alarms->dialog);
    dialog_submit(alarms->dialog, &ring->input);
    return true;
}

static void tick(void *data);

static int64_t idle_timeout_ms(const struct alarms *alarms)
{
    const struct catalog_source *catalogs = alarms->dialog->catalogs;
    return settings_of(catalogs->current(catalogs))->idle_timeout_ms;
}

static int64_t time_to_next_ms(const struct alarms *alarms)
{
    return MIN(alarms->next_wake_at, alarms->oldest_activity_at + idle_timeout_ms(alarms)) - clock_now_ms();
}

static void wait_for_next(struct alarms *alarms, int64_t least_ms)
{
    timer_start(&alarms->tick, alarms->dialog->runtime->loop, MAX(least_ms, MIN(time_to_next_ms(alarms), TICK_MS)),
                tick, alarms);
}

static void find_due(struct transaction *transaction, void *data)
{
    struct alarms *alarms = data;
    alarms->due = conversations_find_due(transaction, alarms->swept_at, alarms->idle_since, BATCH);
}

static void on_swept(void *data, struct error *error)
{
    struct alarms *alarms = data;
    bool is_stuck = error || alarms->due.ids.count;
    if (error) {
        log_error("cannot look for timers and idle conversations: %s", error->message);
        alarms->next_wake_at = 0;
    } else {
        alarms->next_wake_at = MIN(alarms->next_wake_at, alarms->due.next_wake_at);
        alarms->oldest_activity_at = MIN(alarms->swept_at, alarms->due.oldest_activity_at);
        LIST_EACH (id, alarms->due.ids)
            is_stuck &= !ring_unless_busy(alarms, *id);
    }
    arena_free(alarms->sweep.arena);
    alarms->sweep.arena = NULL;
    wait_for_next(alarms, is_stuck ? TICK_MS / 4 : PAUSE_MS);
    dialog_let_go(alarms->dialog);
}

static void tick(void *data)
{
    struct alarms *alarms = data;
    if (alarms->dialog->is_draining)
        return;
    if (time_to_next_ms(alarms) > 0 || alarms->ringing >= MAX_RINGING) {
        wait_for_next(alarms, PAUSE_MS);
        return;
    }
    alarms->next_wake_at = INT64_MAX;
    alarms->swept_at = clock_now_ms();
    alarms->idle_since = alarms->swept_at - idle_timeout_ms(alarms);
    alarms->sweep = (struct store_job){
        .arena = arena_new(), .run = find_due, .done = on_swept, .user = alarms, .is_concurrent = true};
    dialog_hold(alarms->dialog);
    store_write(alarms->dialog->runtime->store, &alarms->sweep);
}

struct alarms *alarms_start(struct dialog *dialog)
{
    struct alarms *alarms = memory_zeroed(sizeof *alarms);
    alarms->dialog = dialog;
    wait_for_next(alarms, 0);
    return alarms;
}

void alarms_expect(struct alarms *alarms, int64_t time_ms)
{
    if (!alarms || time_ms >= alarms->next_wake_at)
        return;
    alarms->next_wake_at = time_ms;
    if (!alarms->sweep.arena)
        wait_for_next(alarms, 0);
}

void alarms_stop(struct alarms *alarms)
{
    if (alarms)
        timer_close(&alarms->tick);
    free(alarms);
}
