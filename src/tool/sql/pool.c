#include "tool/sql/pool.h"

#include "base/clock.h"
#include "base/workers.h"

#include <sys/eventfd.h>
#include <unistd.h>

/* Firewalls forget an idle connection without a word, so none is kept for long. */
enum { IDLE_MS = MINUTE_MS };

struct sql_slot {
    struct sql_pool *pool;
    struct sql_session session;
    struct work work;
    struct sql_job *job; /* NULL while it is idle */
    struct error *error;
    enum { JOB_WANTED, JOB_POSTPONED, JOB_CANCELLED } fate;
    int64_t idle_since_ms;
};

struct sql_pool {
    struct arena *arena;
    struct loop *loop;
    struct workers *workers;
    struct sql_slot *slots;
    unsigned slot_count;
    struct shares shares;
    struct timer idle_check, review;
    bool is_idle_check_due, is_abandoned;
};

struct sql_pool *sql_pool_new_take(struct arena *arena, const struct sql_database *database, unsigned max_connections)
{
    struct sql_pool *pool = ARENA_NEW(arena, struct sql_pool);
    *pool = (struct sql_pool){
        .arena = arena, .slots = ARENA_ARRAY(arena, struct sql_slot, max_connections), .slot_count = max_connections};
    for (unsigned i = 0; i < max_connections; i++)
        pool->slots[i] = (struct sql_slot){pool, {database, .interruption = -1}};
    shares_init(&pool->shares, max_connections, max_connections - (max_connections / 4));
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
    timer_close(&pool->review);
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

static struct sql_slot *free_slot(const struct sql_pool *pool)
{
    struct sql_slot *chosen = NULL;
    for (struct sql_slot *slot = pool->slots; slot < pool->slots + pool->slot_count; slot++)
        if (!slot->job && (!chosen || (slot->session.connection && !chosen->session.connection)))
            chosen = slot;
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
    slot->fate = JOB_WANTED;
    slot->work = (struct work){.run = run_job, .done = on_job_done};
    workers_submit(slot->pool->workers, &slot->work);
}

static void interrupt(struct sql_slot *slot)
{
    eventfd_write(slot->session.interruption, 1);
}

static void advance(void *data)
{
    struct sql_pool *pool = data;
    int64_t now_ms = loop_now_ms(pool->loop);
    struct share *share = shares_postpone_one(&pool->shares, now_ms);
    if (share) {
        struct sql_slot *slot = CONTAINER_OF(share, struct sql_job, share)->slot;
        slot->fate = JOB_POSTPONED;
        interrupt(slot);
    }
    for (struct sql_slot *slot; (share = shares_next(&pool->shares, now_ms)) && (slot = free_slot(pool));) {
        struct sql_job *job = CONTAINER_OF(share, struct sql_job, share);
        if (job->slot) /* its last run is still winding down */
            break;
        shares_start(&pool->shares, share, now_ms);
        start_job(slot, job);
    }
    if (pool->shares.waiting_count)
        timer_start(&pool->review, pool->loop, SHARES_REVIEW_MS, advance, pool);
}

static void on_job_done(struct work *work)
{
    struct sql_slot *slot = CONTAINER_OF(work, struct sql_slot, work);
    struct sql_pool *pool = slot->pool;
    struct sql_job *job = slot->job;
    slot->job = NULL;
    job->slot = NULL;
    slot->idle_since_ms = loop_now_ms(pool->loop);
    if (slot->fate == JOB_WANTED) {
        shares_remove(&pool->shares, &job->share);
        job->done(job, slot->error);
    } else {
        close_slot(slot);
        if (slot->fate == JOB_CANCELLED)
            arena_free(job->arena);
    }
    if (pool->is_abandoned)
        free_when_quiet(pool);
    else
        advance(pool);
}

bool sql_pool_submit(struct sql_pool *pool, struct loop *loop, struct sql_job *job)
{
    if (!pool->workers) {
        pool->loop = loop;
        pool->workers = workers_new(loop, &(struct workers_options){.max_threads = pool->slot_count});
    }
    job->share.group = job->query;
    if (!shares_add(&pool->shares, &job->share))
        return false;
    advance(pool);
    if (!pool->is_idle_check_due)
        timer_start(&pool->idle_check, loop, IDLE_MS, close_idle, pool);
    pool->is_idle_check_due = true;
    return true;
}

void sql_pool_cancel(struct sql_pool *pool, struct sql_job *job)
{
    shares_remove(&pool->shares, &job->share);
    if (job->slot) {
        job->slot->fate = JOB_CANCELLED;
        interrupt(job->slot);
    } else {
        arena_free(job->arena);
    }
}
