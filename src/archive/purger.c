#include "archive/purger.h"

#include "base/clock.h"
#include "store/rows/archive_rows.h"

#include <stdlib.h>

/* A purge rewrites the whole index, so the rest after it grows with the time that it took. */
enum { CHECK_INTERVAL_MS = 5 * SECOND_MS, REST_PER_WORK = 100 };

struct purger {
    struct loop *loop;
    struct store *store;
    struct timer timer;
    struct store_job job;
    int64_t deletions, began_at, steps;
    bool is_done, is_idle, is_stopping;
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

static void begin(void *data);

static void on_step(void *data, struct error *error)
{
    struct purger *purger = data;
    int64_t now = loop_now_ms(purger->loop);
    purger->is_idle = error || purger->is_done || purger->is_stopping;
    arena_free(purger->job.arena);
    if (purger->is_idle) {
        int64_t rest_ms = purger->steps ? REST_PER_WORK * (now - purger->began_at) : 0;
        timer_start(&purger->timer, purger->loop, CHECK_INTERVAL_MS + (rest_ms < DAY_MS ? rest_ms : DAY_MS), begin,
                    purger);
        return;
    }
    purger->steps++;
    purger->job = (struct store_job){.arena = arena_new(), .run = merge_pages, .done = on_step, .user = purger};
    store_write(purger->store, &purger->job);
}

static void begin(void *data)
{
    struct purger *purger = data;
    purger->is_idle = false;
    purger->steps = 0;
    purger->began_at = loop_now_ms(purger->loop);
    purger->job = (struct store_job){.arena = arena_new(), .run = count_deletions, .done = on_step, .user = purger};
    store_search(purger->store, &purger->job);
}

struct purger *purger_start(struct loop *loop, struct store *store)
{
    if (store_is_shared(store) || !text_equal(store_workspace(store), DEFAULT_WORKSPACE))
        return NULL;
    struct purger *purger = memory_zeroed(sizeof *purger);
    *purger = (struct purger){.loop = loop, .store = store, .is_idle = true};
    timer_start(&purger->timer, loop, CHECK_INTERVAL_MS, begin, purger);
    return purger;
}

void purger_stop(struct purger *purger)
{
    if (!purger)
        return;
    purger->is_stopping = true;
    loop_run_until(purger->loop, &purger->is_idle);
    timer_close(&purger->timer);
    free(purger);
}
