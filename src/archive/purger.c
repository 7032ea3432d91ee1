#include "archive/purger.h"

#include "base/clock.h"
#include "store/rows/archive_rows.h"

#include <stdlib.h>
#include <sys/param.h>

/* A purge rewrites the whole index, so the rest after it grows with the time that it took. */
enum { CHECK_INTERVAL_MS = 5 * SECOND_MS, REST_PER_WORK = 100 };

/* Each round is one step, so that a stop need not wait for the whole. */
struct purger {
    struct work_source source;
    int64_t deletions, began_at, steps;
    bool is_done;
};

static void count_deletions(struct transaction *transaction, void *data)
{
    struct purger *purger = data;
    purger->deletions = archive_count_deletions(transaction);
    purger->is_done = !purger->deletions;
}

static void merge_pages(struct transaction *transaction, void *data)
{
    struct purger *purger = data;
    purger->is_done = archive_purge(transaction, purger->steps == 1, purger->deletions);
}

static void on_step(void *data)
{
    struct purger *purger = data;
    int64_t now = scheduler_now_ms(purger->source.scheduler);
    int64_t rest_ms = purger->steps ? MIN(REST_PER_WORK * MAX(now - purger->began_at, 0), DAY_MS) : 0;
    purger->steps = purger->is_done ? 0 : purger->steps + 1;
    work_end_round(&purger->source, purger->is_done ? now + CHECK_INTERVAL_MS + rest_ms : WORK_AT_ONCE);
}

static void begin_step(void *data)
{
    struct purger *purger = data;
    if (purger->steps) {
        work_step(&purger->source, WORK_WRITE, merge_pages, on_step);
        return;
    }
    purger->began_at = purger->source.round.now_ms;
    work_step(&purger->source, WORK_SEARCH, count_deletions, on_step);
}

static void begin_anew(void *purger, [[maybe_unused]] const struct error *error)
{
    ((struct purger *)purger)->steps = 0;
}

struct purger *purger_start(struct scheduler *scheduler, const struct store *store)
{
    if (store_is_shared(store) || !text_equal(store_workspace(store), DEFAULT_WORKSPACE))
        return NULL;
    struct purger *purger = memory_zeroed(sizeof *purger);
    purger->source = (struct work_source){
        .name = "the purge of the index", .begin = begin_step, .on_failure = begin_anew, .user = purger};
    work_start(&purger->source, scheduler, scheduler_now_ms(scheduler) + CHECK_INTERVAL_MS);
    return purger;
}

void purger_stop(struct purger *purger)
{
    if (purger)
        work_stop(&purger->source);
    free(purger);
}
