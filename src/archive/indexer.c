#include "archive/indexer.h"

#include "archive/entry.h"
#include "base/clock.h"

#include <stdlib.h>
#include <sys/param.h>

/* A batch shares the writer with turns, so it is kept to a few milliseconds. */
enum {
    BATCH_COUNT = 64,
    BATCH_BYTES = 2 * 1024 * 1024,
    PASS_INTERVAL_MS = 5 * SECOND_MS,
    QUIET_MS = MINUTE_MS,
    MAX_WAIT_MS = 5 * SECOND_MS,
};

struct batch {
    LIST(struct entry) entries;
    const struct entry *first_left_out;
    bool is_last;
};

/* A pass goes through the stale conversations in the order of their ids, a batch in each round. */
struct indexer {
    struct work_source source;
    struct loop *loop;
    TAILQ_HEAD(, index_waiter) waiters;
    enum { PASS_NONE, PASS_OF_QUIET, PASS_OF_ALL } pass_kind;
    int64_t pass, quiet_since;
    struct buffer last_id;
    struct batch batch;
};

static void read_batch(struct transaction *transaction, void *data)
{
    struct indexer *indexer = data;
    struct batch *batch = &indexer->batch;
    struct archive_rows stale =
        archive_rows_stale(transaction, buffer_text(&indexer->last_id), indexer->quiet_since, BATCH_COUNT);
    struct term_maker *maker = stale.list.count ? term_maker_new(transaction->arena, transaction->workspace) : NULL;
    int64_t newest_number = 0;
    size_t bytes = 0;
    *batch = (struct batch){0};
    LIST_EACH (row, stale.list) {
        if (!row->number)
            row->number = newest_number = archive_free_number(
                transaction, MAX(entry_first_number(entry_time_of(row->conversation)), newest_number + 1));
        struct entry entry;
        bytes += entry_read(transaction, maker, row, &entry);
        LIST_PUSH(transaction->arena, batch->entries, entry);
        if (entry.has_more || bytes > BATCH_BYTES)
            return;
    }
    batch->is_last = stale.list.count < BATCH_COUNT;
}

/* What another node is writing, has indexed or has erased meanwhile is left out: so nothing is counted twice. */
static void write_batch(struct transaction *transaction, void *data)
{
    struct batch *batch = &((struct indexer *)data)->batch;
    struct arena *arena = transaction->arena;
    json *ids = json_new_array(arena);
    LIST_EACH (entry, batch->entries)
        json_push(arena, ids, json_new_text(arena, entry->row.conversation));
    const json *seqs = archive_rows_lock(transaction, ids);
    struct archive_rows rows = {0};
    struct statistics_sums *sums = statistics_sums_new(arena);
    batch->first_left_out = NULL;
    LIST_EACH (entry, batch->entries) {
        const json *seq = json_get(seqs, entry->row.conversation);
        if (!seq || json_integer(seq) != entry->previous_seq) {
            batch->first_left_out = batch->first_left_out ? batch->first_left_out : entry;
            continue;
        }
        LIST_PUSH(arena, rows.list, entry->row);
        statistics_sums_add(sums, &entry->tallies);
    }
    statistics_sums_store(transaction, sums);
    archive_rows_put(transaction, &rows);
}

static void release_waiters(struct indexer *indexer, bool has_ended, const struct error *failure)
{
    for (struct index_waiter *waiter; (waiter = TAILQ_FIRST(&indexer->waiters));) {
        bool is_complete = has_ended && !failure && waiter->pass <= indexer->pass;
        if (!is_complete && !failure && waiter->deadline > loop_now_ms(indexer->loop))
            return;
        TAILQ_REMOVE(&indexer->waiters, waiter, link);
        waiter->on_ready(waiter->user, is_complete, failure);
    }
}

static void finish_batch(void *data)
{
    struct indexer *indexer = data;
    const struct batch *batch = &indexer->batch;
    /* Whoever waits must find that one too, so the pass goes on from it. */
    const struct entry *still_due = TAILQ_EMPTY(&indexer->waiters) ? NULL : batch->first_left_out;
    bool has_ended = batch->is_last && !still_due;
    LIST_EACH (entry, batch->entries)
        if (!entry->has_more && (!still_due || entry < still_due)) {
            buffer_truncate(&indexer->last_id, 0);
            buffer_add_text(&indexer->last_id, entry->row.conversation);
        }
    if (has_ended)
        indexer->pass_kind = PASS_NONE;
    release_waiters(indexer, has_ended, NULL);
    work_end_round(&indexer->source, has_ended && TAILQ_EMPTY(&indexer->waiters)
                                         ? indexer->source.round.now_ms + PASS_INTERVAL_MS
                                         : WORK_AT_ONCE);
}

static void on_read(void *data)
{
    struct indexer *indexer = data;
    if (indexer->batch.entries.count)
        work_step(&indexer->source, WORK_WRITE, write_batch, finish_batch);
    else
        finish_batch(indexer);
}

static void begin_batch(void *data)
{
    struct indexer *indexer = data;
    bool is_awaited = !TAILQ_EMPTY(&indexer->waiters);
    if (indexer->pass_kind == PASS_NONE || (indexer->pass_kind == PASS_OF_QUIET && is_awaited)) {
        indexer->pass++;
        indexer->pass_kind = is_awaited ? PASS_OF_ALL : PASS_OF_QUIET;
        indexer->quiet_since = is_awaited ? INT64_MAX : indexer->source.round.now_ms - QUIET_MS;
        buffer_truncate(&indexer->last_id, 0);
    }
    work_step(&indexer->source, WORK_SEARCH, read_batch, on_read);
}

static void on_failure(void *data, const struct error *error)
{
    struct indexer *indexer = data;
    indexer->pass_kind = PASS_NONE;
    release_waiters(indexer, true, error);
}

struct indexer *indexer_start(struct scheduler *scheduler, struct loop *loop)
{
    struct indexer *indexer = memory_zeroed(sizeof *indexer);
    /* A batch fails, rarely, when another indexer takes one of its numbers. */
    *indexer = (struct indexer){.source = {.name = "the indexer",
                                           .begin = begin_batch,
                                           .on_failure = on_failure,
                                           .user = indexer,
                                           .quiet_retries = 2},
                                .loop = loop};
    TAILQ_INIT(&indexer->waiters);
    work_start(&indexer->source, scheduler, scheduler_now_ms(scheduler) + PASS_INTERVAL_MS);
    return indexer;
}

void indexer_stop(struct indexer *indexer)
{
    if (!indexer)
        return;
    work_stop(&indexer->source);
    buffer_free(&indexer->last_id);
    free(indexer);
}

void indexer_catch_up(struct indexer *indexer, struct index_waiter *waiter)
{
    waiter->pass = indexer->pass + 1;
    waiter->deadline = loop_now_ms(indexer->loop) + MAX_WAIT_MS;
    TAILQ_INSERT_TAIL(&indexer->waiters, waiter, link);
    work_wake(&indexer->source);
}
