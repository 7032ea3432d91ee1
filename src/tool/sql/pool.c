#include "tool/sql/pool.h"

#include "base/clock.h"
#include "base/workers.h"

#include <sys/eventfd.h>
#include <unistd.h>

/* Firewalls forget an idle connection without a word, so none is kept for long. */
enum { MAX_WAITING = 1000, IDLE_MS = MINUTE_MS };

struct sql_slot {
    struct sql_pool *pool;
    struct sql_session session;
    struct work work;
    struct sql_job *job; /* NULL while it is idle */
    struct error *error;
    bool is_cancelled;
    int64_t idle_since_ms;
};

struct sql_pool {
    struct arena *arena;
    struct loop *loop;
    struct workers *workers;
    struct sql_slot *slots;
    unsigned slot_count;
    TAILQ_HEAD(, sql_job) waiting;
    size_t waiting_count;
    struct timer idle_check;
    bool is_idle_check_due, is_abandoned;
};

struct sql_pool *sql_pool_new_take(struct arena *arena, const struct sql_database *database, unsigned max_connections)
{
    struct sql_pool *pool = ARENA_NEW(arena, struct sql_pool);
    *pool = (struct sql_pool){
        .arena = arena, .slots = ARENA_ARRAY(arena, struct sql_slot, max_connections), .slot_count = max_connections};
    for (unsigned i = 0; i < max_connections; i++)
        pool->slots[i] = (struct sql_slot){pool, {database, .interruption = -1}};
    TAILQ_INIT(&pool->waiting);
    return pool;
}

static void close_slot(struct sql_slot *slot)
{
    sql_session_close(&slot->session);
    if (slot->session.interruption >= 0)
        close(slot->session.interruption);
    slot->session.interruption = -1;
}

static void free_when_quiet(struct sql_pool *pool)
{
    if (pool->workers && workers_pending(pool->workers))
        return;
    for (unsigned i = 0; i < pool->slot_count; i++)
        close_slot(&pool->slots[i]);
    workers_free(pool->workers);
    if (pool->loop)
        loop_release(pool->loop);
    arena_free(pool->arena);
}

void sql_pool_free(struct sql_pool *pool)
{
    pool->is_abandoned = true;
    timer_close(&pool->idle_check);
    if (pool->loop)
        loop_hold(pool->loop);
    free_when_quiet(pool);
}

static void close_idle(void *data)
{
    struct sql_pool *pool = data;
    pool->is_idle_check_due = false;
    for (struct sql_slot *slot = pool->slots; slot < pool->slots + pool->slot_count; slot++) {
        if (!slot->job && loop_now_ms(pool->loop) - slot->idle_since_ms >= IDLE_MS)
            close_slot(slot);
        else
            pool->is_idle_check_due = true;
    }
    if (pool->is_idle_check_due)
        timer_start(&pool->idle_check, pool->loop, IDLE_MS, close_idle, pool);
}

/* A quarter of the connections is kept from each query, so that a slow one cannot hold up the tool's others. */
static struct sql_slot *slot_for(const struct sql_pool *pool, const struct sql_job *job)
{
    struct sql_slot *chosen = NULL;
    unsigned share = pool->slot_count - (pool->slot_count + 2) / 4;
    for (struct sql_slot *slot = pool->slots; slot < pool->slots + pool->slot_count; slot++) {
        if (slot->job && slot->job->query == job->query && !--share)
            return NULL;
        if (!slot->job && (!chosen || (slot->session.connection && !chosen->session.connection)))
            chosen = slot;
    }
    return chosen;
}

static void run_job(struct work *work, [[maybe_unused]] void **thread_state)
{
    struct sql_slot *slot = CONTAINER_OF(work, struct sql_slot, work);
    sql_session_begin_work(&slot->session, slot->job->arena, sql_server_timeout_ms(slot->session.database));
    slot->error = slot->job->run(slot->job, &slot->session);
}

static void on_job_done(struct work *work);

static void start_job(struct sql_slot *slot, struct sql_job *job)
{
    /* If descriptors have run out, connecting fails too, and says so. */
    if (slot->session.interruption < 0)
        slot->session.interruption = eventfd(0, EFD_CLOEXEC);
    job->slot = slot;
    slot->job = job;
    slot->is_cancelled = false;
    slot->work = (struct work){.run = run_job, .done = on_job_done};
    workers_submit(slot->pool->workers, &slot->work);
}

static void stop_waiting(struct sql_pool *pool, struct sql_job *job)
{
    TAILQ_REMOVE(&pool->waiting, job, link);
    pool->waiting_count--;
}

static void start_next_waiting(struct sql_pool *pool)
{
    for (struct sql_job *job = TAILQ_FIRST(&pool->waiting); job; job = TAILQ_NEXT(job, link)) {
        struct sql_slot *slot = slot_for(pool, job);
        if (slot) {
            stop_waiting(pool, job);
            start_job(slot, job);
            return;
        }
    }
}

static void on_job_done(struct work *work)
{
    struct sql_slot *slot = CONTAINER_OF(work, struct sql_slot, work);
    struct sql_pool *pool = slot->pool;
    struct sql_job *job = slot->job;
    slot->job = NULL;
    slot->idle_since_ms = loop_now_ms(pool->loop);
    if (slot->is_cancelled) {
        close_slot(slot);
        arena_free(job->arena);
    } else {
        job->done(job, slot->error);
    }
    if (pool->is_abandoned)
        free_when_quiet(pool);
    else
        start_next_waiting(pool);
}

bool sql_pool_submit(struct sql_pool *pool, struct loop *loop, struct sql_job *job)
{
    if (!pool->workers) {
        pool->loop = loop;
        pool->workers = workers_new(loop, &(struct workers_options){.max_threads = pool->slot_count});
    }
    struct sql_slot *slot = slot_for(pool, job);
    if (slot) {
        start_job(slot, job);
    } else if (pool->waiting_count < MAX_WAITING) {
        TAILQ_INSERT_TAIL(&pool->waiting, job, link);
        pool->waiting_count++;
    } else {
        return false;
    }
    if (!pool->is_idle_check_due)
        timer_start(&pool->idle_check, loop, IDLE_MS, close_idle, pool);
    pool->is_idle_check_due = true;
    return true;
}

void sql_pool_cancel(struct sql_pool *pool, struct sql_job *job)
{
    if (job->slot) {
        job->slot->is_cancelled = true;
        eventfd_write(job->slot->session.interruption, 1);
    } else {
        stop_waiting(pool, job);
        arena_free(job->arena);
    }
}
