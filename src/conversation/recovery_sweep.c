/* A source of work: it finds the open turns and voice calls that nobody runs, and gives each an input that closes it.
 */
#include "base/clock.h"
#include "conversation/call/call_control.h"
#include "conversation/conversation.h"
#include "conversation/recovery.h"
#include "work/scheduler.h"

#include <stdlib.h>

struct recovery_sweep {
    struct work_source source;
    struct dialog *dialog;
    struct sql_names turn_ids, call_ids;
};

/* Loading does all the work. */
static void begin_recovery(struct turn *turn)
{
    turn_finish(turn, NULL);
}

static const struct input_kind input_recover = {.begin = begin_recovery, .allows_ended = true};

static void list_unheld(struct transaction *transaction, void *data)
{
    struct recovery_sweep *sweep = data;
    sweep->turn_ids = conversations_list_unheld(transaction);
    sweep->call_ids = conversations_list_unheld_calls(transaction);
}

static void on_closed(void *dialog, const struct error *error)
{
    if (error)
        recovery_sweep_soon(dialog, SECOND_MS);
}

static void on_listed(void *data)
{
    struct recovery_sweep *sweep = data;
    struct dialog *dialog = sweep->dialog;
    LIST_EACH (id, sweep->turn_ids.list) {
        const struct conversation *conversation = map_get(&dialog->conversations, *id);
        /* Its own turn is open, or one is about to load it. */
        if (!conversation || !conversation->turn)
            dialog_submit_own(dialog, &input_recover, *id, on_closed, dialog);
    }
    LIST_EACH (id, sweep->call_ids.list)
        if (!map_get(&dialog->calls, *id))
            dialog_submit_own(dialog, &input_call_lost, *id, on_closed, dialog);
    work_end_round(&sweep->source, WORK_NEVER);
}

static void begin_round(void *data)
{
    struct recovery_sweep *sweep = data;
    if (sweep->dialog->is_draining)
        work_end_round(&sweep->source, WORK_NEVER);
    else
        work_step(&sweep->source, WORK_READ, list_unheld, on_listed);
}

struct recovery_sweep *recovery_sweep_start(struct dialog *dialog)
{
    struct recovery_sweep *sweep = memory_zeroed(sizeof *sweep);
    *sweep = (struct recovery_sweep){
        .source = {.name = "the recovery of turns", .begin = begin_round, .user = sweep, .wakes_to_take_over = true},
        .dialog = dialog};
    work_start(&sweep->source, dialog->runtime->scheduler, WORK_NEVER);
    return sweep;
}

void recovery_sweep_stop(struct recovery_sweep *sweep)
{
    work_stop(&sweep->source);
    free(sweep);
}

void recovery_sweep_soon(struct dialog *dialog, int64_t delay_ms)
{
    work_wake_at(&dialog->recovery->source, scheduler_now_ms(dialog->runtime->scheduler) + delay_ms);
}

void dialog_recover(struct dialog *dialog)
{
    struct work_source *source = &dialog->recovery->source;
    work_wake(source);
    while (!work_is_still(source))
        work_await_round(source);
    loop_run_until(dialog->runtime->loop, &dialog->is_idle);
}
