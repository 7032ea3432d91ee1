#include "work/scheduler.h"

#include "base/clock.h"
#include "base/log.h"

#include <stdlib.h>
#include <sys/param.h>

/* The timer is monotonic and due times are not, so it never sleeps for long. */
enum { LONGEST_SLEEP_MS = MINUTE_MS, LONGEST_RETRY_SECONDS = 3 };

struct scheduler {
    struct loop *loop;
    struct store *store;
    const struct work_clock *clock;
    TAILQ_HEAD(, work_source) sources;
    struct subscription node_gone;
    struct task soon;
    struct timer later;
    int64_t dispatched_at;
    size_t running_count;
    bool has_ended_round;
};

int64_t scheduler_now_ms(const struct scheduler *scheduler)
{
    return scheduler->clock ? scheduler->clock->now_ms(scheduler->clock) : clock_now_ms();
}

static int64_t next_due_at(const struct scheduler *scheduler)
{
    int64_t earliest = WORK_NEVER;
    const struct work_source *source;
    TAILQ_FOREACH (source, &scheduler->sources, link)
        if (!source->round.arena)
            earliest = MIN(earliest, source->due_at);
    return earliest;
}

static void dispatch(void *data);

static void plan(struct scheduler *scheduler)
{
    int64_t delay_ms = next_due_at(scheduler) - scheduler_now_ms(scheduler);
    if (delay_ms > 0)
        timer_start(&scheduler->later, scheduler->loop, MIN(delay_ms, LONGEST_SLEEP_MS), dispatch, scheduler);
    else
        task_defer(&scheduler->soon, scheduler->loop, dispatch, scheduler);
}

static void begin_round(struct work_source *source, int64_t now)
{
    source->round = (struct work_round){.arena = arena_new(), .now_ms = now, .takes_over = source->must_take_over};
    source->must_take_over = false;
    source->due_at = WORK_NEVER;
    source->scheduler->running_count++;
    source->begin(source->user);
}

/* After the clock is set back, the end of a short pause would be far off. So each source plans anew. */
static void dispatch(void *data)
{
    struct scheduler *scheduler = data;
    int64_t now = scheduler_now_ms(scheduler);
    bool was_set_back = now < scheduler->dispatched_at;
    scheduler->dispatched_at = now;
    struct work_source *source;
    TAILQ_FOREACH (source, &scheduler->sources, link) {
        if (was_set_back && (source->due_at != WORK_NEVER || source->round.arena))
            source->due_at = WORK_AT_ONCE;
        if (!source->round.arena && source->due_at <= now)
            begin_round(source, now);
    }
    plan(scheduler);
}

void work_wake_at(struct work_source *source, int64_t time_ms)
{
    if (time_ms >= source->due_at)
        return;
    source->due_at = time_ms;
    plan(source->scheduler);
}

void work_wake(struct work_source *source)
{
    work_wake_at(source, WORK_AT_ONCE);
}

static void close_round(struct work_source *source, int64_t due_at)
{
    struct scheduler *scheduler = source->scheduler;
    arena_free(source->round.arena);
    source->round.arena = NULL;
    source->due_at = MIN(source->due_at, due_at);
    scheduler->running_count--;
    scheduler->has_ended_round = true;
    plan(scheduler);
}

void work_end_round(struct work_source *source, int64_t due_at)
{
    source->failures = source->retries = 0;
    close_round(source, due_at);
}

static void fail_round(struct work_source *source, const struct error *error)
{
    source->must_take_over = true;
    if (source->retries++ < source->quiet_retries) {
        close_round(source, WORK_AT_ONCE);
        return;
    }
    source->retries = 0;
    source->failures++;
    /* A full disk may stay full for hours, and the log may be on it. */
    if (powerof2(source->failures))
        log_error("%s cannot use the store: %s", source->name, error->message);
    if (source->on_failure)
        source->on_failure(source->user, error);
    int64_t pause_ms = (int64_t)MIN(source->failures, LONGEST_RETRY_SECONDS) * SECOND_MS;
    close_round(source, scheduler_now_ms(source->scheduler) + pause_ms);
}

static void run_step(struct transaction *transaction, void *data)
{
    struct work_source *source = data;
    source->run(transaction, source->user);
}

static void on_step(void *data, struct error *error)
{
    struct work_source *source = data;
    if (error)
        fail_round(source, error);
    else
        source->then(source->user);
}

void work_step(struct work_source *source, enum work_access access,
               void (*run)(struct transaction *transaction, void *user), void (*then)(void *user))
{
    static void (*const submit[])(struct store *, struct store_job *) = {[WORK_READ] = store_read,
                                                                         [WORK_SEARCH] = store_search,
                                                                         [WORK_WRITE] = store_write,
                                                                         [WORK_CONCURRENT_WRITE] = store_write};
    source->run = run;
    source->then = then;
    source->job = (struct store_job){.arena = source->round.arena,
                                     .run = run_step,
                                     .done = on_step,
                                     .user = source,
                                     .is_concurrent = access == WORK_CONCURRENT_WRITE};
    submit[access](source->scheduler->store, &source->job);
}

static void await_round(struct scheduler *scheduler)
{
    scheduler->has_ended_round = false;
    plan(scheduler);
    loop_run_until(scheduler->loop, &scheduler->has_ended_round);
}

void work_await_round(struct work_source *source)
{
    await_round(source->scheduler);
}

bool work_is_still(const struct work_source *source)
{
    return !source->round.arena && source->due_at != WORK_AT_ONCE;
}

int64_t scheduler_catch_up(struct scheduler *scheduler)
{
    while (scheduler->running_count || next_due_at(scheduler) <= scheduler_now_ms(scheduler))
        await_round(scheduler);
    return next_due_at(scheduler);
}

void work_start(struct work_source *source, struct scheduler *scheduler, int64_t first_due_at)
{
    source->scheduler = scheduler;
    source->due_at = first_due_at;
    source->must_take_over = true;
    TAILQ_INSERT_TAIL(&scheduler->sources, source, link);
    plan(scheduler);
}

void work_stop(struct work_source *source)
{
    TAILQ_REMOVE(&source->scheduler->sources, source, link);
    while (source->round.arena)
        work_await_round(source);
}

static void on_node_gone(void *data, [[maybe_unused]] const char *node)
{
    struct scheduler *scheduler = data;
    struct work_source *source;
    TAILQ_FOREACH (source, &scheduler->sources, link) {
        source->must_take_over = true;
        if (source->wakes_to_take_over)
            work_wake(source);
    }
}

struct scheduler *scheduler_new(struct loop *loop, struct store *store, const struct work_clock *clock)
{
    struct scheduler *scheduler = memory_zeroed(sizeof *scheduler);
    *scheduler = (struct scheduler){
        .loop = loop, .store = store, .clock = clock, .node_gone = {STORE_NODE_GONE, on_node_gone, scheduler}};
    TAILQ_INIT(&scheduler->sources);
    if (store_is_shared(store))
        store_subscribe(store, &scheduler->node_gone);
    return scheduler;
}

void scheduler_free(struct scheduler *scheduler)
{
    if (!scheduler)
        return;
    store_unsubscribe(&scheduler->node_gone);
    task_cancel(&scheduler->soon);
    timer_close(&scheduler->later);
    free(scheduler);
}
