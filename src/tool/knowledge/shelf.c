#include "tool/knowledge/shelf.h"

#include "base/clock.h"
#include "base/log.h"
#include "embedding/local.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

/* While documents keep coming, reading rests this many times as long as it ran, so that indexing stays linear. */
enum { REST_TIMES = 10, SHORTEST_REST_MS = 100, RETRY_MS = 5 * SECOND_MS, LARGE_EDITION_ENTRIES = 5000 };

struct reading {
    struct shelf *shelf;
    struct edition_source source;
    struct edition *edition;
    int64_t cpu_ms;
    struct store_job job;
};

static int64_t thread_cpu_ms(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (used.tv_sec * SECOND_MS) + (used.tv_nsec / 1000000);
}

static void read_edition(struct transaction *transaction, void *data)
{
    struct reading *reading = data;
    edition_release(reading->edition);
    int64_t started_ms = thread_cpu_ms();
    reading->edition = edition_read(transaction, &reading->source);
    reading->cpu_ms = thread_cpu_ms() - started_ms;
    if (reading->edition->entries.count > LARGE_EDITION_ENTRIES)
        malloc_trim(0);
    /* So that the first question does not wait for the model to load. If that fails, searches say so. */
    struct slice vector;
    if (reading->source.is_built_in && reading->edition->entries.count) {
        [[maybe_unused]] const struct error *error = local_embed(transaction->arena, slice_of(""), &vector);
    }
}

static void tell_waiters(struct shelf *shelf)
{
    for (struct shelf_waiter *waiter; (waiter = TAILQ_FIRST(&shelf->waiters));) {
        shelf_cancel_wait(waiter);
        waiter->on_edition(waiter, shelf->edition);
    }
}

static void free_shelf(struct shelf *shelf)
{
    free(shelf->tool);
    free(shelf->embedder);
    free(shelf);
}

static void on_read(void *data, struct error *error)
{
    struct reading *reading = data;
    struct shelf *shelf = reading->shelf;
    if (shelf->state == SHELF_CLOSING) {
        edition_release(reading->edition);
        free_shelf(shelf);
    } else {
        if (error)
            log_warning("tool %s: its passages were not read, and will be again: %s", shelf->tool, error->message);
        edition_release(error ? reading->edition : shelf->edition);
        shelf->edition = error ? shelf->edition : reading->edition;
        bool is_stale = error || shelf->state == SHELF_READING_STALE;
        shelf->state = SHELF_CURRENT;
        shelf->rests_until_ms = loop_now_ms(shelf->runtime->loop) +
                                (error ? RETRY_MS : MAX(reading->cpu_ms * REST_TIMES, SHORTEST_REST_MS));
        if (is_stale)
            shelf_reload(shelf);
        tell_waiters(shelf);
    }
    arena_free(reading->job.arena);
}

static void begin_reading(void *data)
{
    struct shelf *shelf = data;
    struct arena *arena = arena_new();
    struct reading *reading = ARENA_NEW(arena, struct reading);
    *reading = (struct reading){.shelf = shelf,
                                .source = {.tool = shelf->tool,
                                           .embedder = text_copy(arena, shelf->embedder),
                                           .is_built_in = shelf->is_built_in,
                                           .folder = store_folder(shelf->runtime->store)},
                                .job = {.arena = arena, .run = read_edition, .done = on_read, .user = reading}};
    shelf->state = SHELF_READING;
    store_search(shelf->runtime->store, &reading->job);
}

void shelf_reload(struct shelf *shelf)
{
    struct loop *loop = shelf->runtime->loop;
    if (shelf->state == SHELF_READING)
        shelf->state = SHELF_READING_STALE;
    if (shelf->state != SHELF_CURRENT)
        return;
    shelf->state = SHELF_RESTING;
    timer_start(&shelf->timer, loop, MAX(shelf->rests_until_ms - loop_now_ms(loop), 0), begin_reading, shelf);
}

struct shelf *shelf_open(const struct tool_runtime *runtime, const char *tool)
{
    struct shelf *shelf = memory_zeroed(sizeof *shelf);
    *shelf = (struct shelf){.tool = strdup(tool), .runtime = runtime};
    TAILQ_INIT(&shelf->waiters);
    return shelf;
}

void shelf_close(struct shelf *shelf)
{
    timer_close(&shelf->timer);
    tell_waiters(shelf);
    edition_release(shelf->edition);
    if (shelf->state == SHELF_READING || shelf->state == SHELF_READING_STALE)
        shelf->state = SHELF_CLOSING;
    else
        free_shelf(shelf);
}

void shelf_use_embedder(struct shelf *shelf, const struct knowledge_settings *settings)
{
    if (text_equal(shelf->embedder, settings->embedder))
        return;
    free(shelf->embedder);
    shelf->embedder = strdup(settings->embedder);
    shelf->is_built_in = !settings->endpoint && *settings->embedder;
    shelf_reload(shelf);
}

bool shelf_holds(const struct shelf *shelf, const char *document, const char *version)
{
    return shelf->edition && text_equal(map_get(shelf->edition->versions, document), version);
}

void shelf_wait(struct shelf *shelf, struct shelf_waiter *waiter)
{
    waiter->shelf = shelf;
    TAILQ_INSERT_TAIL(&shelf->waiters, waiter, link);
    if (shelf->edition)
        tell_waiters(shelf);
}

void shelf_cancel_wait(struct shelf_waiter *waiter)
{
    if (waiter->shelf)
        TAILQ_REMOVE(&waiter->shelf->waiters, waiter, link);
    waiter->shelf = NULL;
}
