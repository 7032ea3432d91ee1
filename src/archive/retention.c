#include "archive/retention.h"

#include "archive/entry.h"
#include "base/clock.h"
#include "base/log.h"
#include "conversation/settings.h"
#include "store/rows/calls.h"
#include "store/rows/conversations.h"
#include "store/rows/leftovers.h"
#include "store/rows/retention_rows.h"

#include <stdlib.h>
#include <sys/param.h>

/* A batch shares the writer with turns, so it is small, and is followed by a rest as long as it took. */
enum { BATCH = 32, SWEEPS_PER_PERIOD = 10, TICK_MS = SECOND_MS };

enum step { STEP_FIND, STEP_ERASE, STEP_REST, STEP_FILES, STEP_STORED_FILES };

struct retention {
    struct loop *loop;
    struct store *store;
    const struct catalog_source *catalogs;
    struct timer timer;
    int64_t swept_at;
    bool is_idle, is_stopping;

    enum step step;
    struct store_job job;
    int64_t step_began_at, conversations_ms, versions_ms;
    struct sql_names due;
    struct buffer last_id;
    int64_t erased_count;
    struct leftovers leftovers;
};

static void run_step(struct transaction *transaction, void *data)
{
    struct retention *retention = data;
    switch (retention->step) {
    case STEP_FIND:
        retention->due = retention_find_conversations(transaction, retention->swept_at - retention->conversations_ms,
                                                      buffer_text(&retention->last_id), BATCH);
        break;
    case STEP_ERASE:
        LIST_EACH (id, retention->due.list) {
            entry_count_before_erasure(transaction, *id);
            conversations_erase(transaction, *id);
        }
        break;
    case STEP_REST:
        transaction->erases = retention->erased_count;
        if (retention->conversations_ms)
            calls_prune(transaction, retention->swept_at - retention->conversations_ms);
        if (retention->versions_ms)
            retention_erase_versions(transaction, retention->swept_at - retention->versions_ms);
        break;
    case STEP_FILES:
        retention->leftovers = leftovers_remove(transaction, store_folder(retention->store), retention->swept_at);
        break;
    case STEP_STORED_FILES:
        leftovers_erase(transaction, &retention->leftovers, retention->swept_at);
        break;
    }
}

static void on_step(void *data, struct error *error);

static void begin_step(void *data)
{
    struct retention *retention = data;
    /* A write works on what the read before it has found. */
    bool reads = retention->step == STEP_FIND || retention->step == STEP_FILES;
    if (reads || !retention->job.arena) {
        arena_free(retention->job.arena);
        retention->job.arena = arena_new();
    }
    retention->job =
        (struct store_job){.arena = retention->job.arena, .run = run_step, .done = on_step, .user = retention};
    retention->is_idle = false;
    retention->step_began_at = loop_now_ms(retention->loop);
    (reads ? store_search : store_write)(retention->store, &retention->job);
}

static int64_t interval_for(int64_t period_ms)
{
    return period_ms ? MIN(period_ms / SWEEPS_PER_PERIOD, HOUR_MS) : HOUR_MS;
}

/* It only compares times, so that a change of the settings is noticed. */
static void tick(void *data)
{
    struct retention *retention = data;
    const json *settings = settings_of(retention->catalogs->current(retention->catalogs))->config;
    retention->conversations_ms = config_duration_ms(settings, "retention");
    retention->versions_ms = config_duration_ms(settings, "version_retention");
    if (clock_now_ms() - retention->swept_at <
        MIN(interval_for(retention->conversations_ms), interval_for(retention->versions_ms))) {
        timer_start(&retention->timer, retention->loop, TICK_MS, tick, retention);
        return;
    }
    retention->swept_at = clock_now_ms();
    retention->erased_count = retention->leftovers.freed_bytes = 0;
    buffer_truncate(&retention->last_id, 0);
    retention->step = retention->conversations_ms ? STEP_FIND : retention->versions_ms ? STEP_REST : STEP_FILES;
    begin_step(retention);
}

static void end_sweep(struct retention *retention, const struct error *error)
{
    if (error)
        log_error("retention: cannot erase what is old: %s", error->message);
    if (retention->erased_count || retention->leftovers.freed_bytes)
        log_info("retention: erased %lld conversations and %lld bytes of files", (long long)retention->erased_count,
                 (long long)retention->leftovers.freed_bytes);
    arena_free(retention->job.arena);
    retention->job.arena = NULL;
    timer_start(&retention->timer, retention->loop, TICK_MS, tick, retention);
}

static void on_step(void *data, struct error *error)
{
    struct retention *retention = data;
    retention->is_idle = true;
    bool is_last = retention->step == (retention->leftovers.in_database.list.count ? STEP_STORED_FILES : STEP_FILES);
    if (error || is_last || retention->is_stopping) {
        end_sweep(retention, error);
        return;
    }
    if (retention->step == STEP_FIND) {
        retention->step = retention->due.list.count ? STEP_ERASE : STEP_REST;
    } else if (retention->step == STEP_ERASE) {
        retention->erased_count += (int64_t)retention->due.list.count;
        buffer_truncate(&retention->last_id, 0);
        buffer_add_text(&retention->last_id, retention->due.list.items[retention->due.list.count - 1]);
        retention->step = STEP_FIND;
    } else {
        retention->step++;
    }
    timer_start(&retention->timer, retention->loop, loop_now_ms(retention->loop) - retention->step_began_at, begin_step,
                retention);
}

struct retention *retention_start(struct loop *loop, struct store *store, const struct catalog_source *catalogs)
{
    struct retention *retention = memory_zeroed(sizeof *retention);
    *retention = (struct retention){.loop = loop, .store = store, .catalogs = catalogs, .is_idle = true};
    timer_start(&retention->timer, loop, TICK_MS, tick, retention);
    return retention;
}

void retention_stop(struct retention *retention)
{
    if (!retention)
        return;
    retention->is_stopping = true;
    loop_run_until(retention->loop, &retention->is_idle);
    timer_close(&retention->timer);
    arena_free(retention->job.arena);
    buffer_free(&retention->last_id);
    free(retention);
}
