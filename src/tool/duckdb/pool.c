#include "tool/duckdb/pool.h"

#include "base/clock.h"
#include "tool/duckdb/protocol.h"
#include "tool/shares.h"

#include <stdlib.h>

enum {
    IDLE_MS = 5 * MINUTE_MS,
    START_MS = 30 * SECOND_MS,
    /* Most queries end sooner than a process starts. Once all workers have been busy for this long, a spare starts. */
    PATIENCE_MS = 20,
    /* So that one model step of many slow queries leaves workers for other conversations. */
    WORKERS_PER_CALLER = 2,
    /* Beyond max_response_bytes: an error's text, and the escapes of bytes that are not UTF-8. */
    ANSWER_SLACK_BYTES = 1024 * 1024,
};

struct query_process {
    struct pool *pool;
    struct child *child;
    bool is_ready;
    struct query *query;
    struct timer idle;
    TAILQ_ENTRY(query_process) link;
};

struct query {
    struct tool_call *call;
    struct query_process *worker; /* NULL while it waits */
    struct share share;
};

struct pool {
    const json *job;
    int database;
    size_t worker_count;
    struct loop *loop;
    TAILQ_HEAD(, query_process) workers; /* the first free one is used, so that the later ones go idle */
    struct shares shares;
    struct timer patience, review;
    bool is_patient;
};

static void advance(struct pool *pool);

static void end_worker(struct query_process *worker)
{
    TAILQ_REMOVE(&worker->pool->workers, worker, link);
    worker->pool->worker_count--;
    child_end(worker->child);
    timer_close(&worker->idle);
    free(worker);
}

static void on_idle(void *worker)
{
    struct pool *pool = ((struct query_process *)worker)->pool;
    end_worker(worker);
    advance(pool);
}

static struct query *next_query(const struct pool *pool)
{
    struct share *share = shares_next(&pool->shares, loop_now_ms(pool->loop));
    return share ? CONTAINER_OF(share, struct query, share) : NULL;
}

/* The call that a worker's failure costs. One that fails to start costs the next, or it would be started forever. */
static struct tool_call *take_call(struct query_process *worker)
{
    struct query *query = worker->is_ready ? worker->query : next_query(worker->pool);
    if (query)
        shares_remove(&worker->pool->shares, &query->share);
    worker->query = NULL;
    return query ? query->call : NULL;
}

static void on_crash(void *data, [[maybe_unused]] struct child_ending ending)
{
    struct query_process *worker = data;
    struct pool *pool = worker->pool;
    struct tool_call *call = take_call(worker);
    worker->child = NULL;
    end_worker(worker);
    if (call)
        tool_call_finish(call, NULL,
                         error_new(call->arena, ERROR_TOOL_FAILED,
                                   "DuckDB crashed or ran out of memory; try again with a simpler query"));
    advance(pool);
}

static void take_answer(struct query_process *worker, struct slice message)
{
    struct tool_call *call = take_call(worker);
    json *answer = NULL;
    struct error *error = call ? duckdb_read_answer(call->arena, message, &answer) : NULL;
    if (!answer || json_get(answer, "is_last"))
        end_worker(worker);
    if (call)
        tool_call_finish(call, json_get(answer, "result"), error);
}

static void on_message(void *data, struct slice message)
{
    struct query_process *worker = data;
    struct pool *pool = worker->pool;
    timer_start(&worker->idle, pool->loop, IDLE_MS, on_idle, worker);
    if (!worker->is_ready && slice_equal(message, slice_of("{}")))
        worker->is_ready = true;
    else
        take_answer(worker, message);
    advance(pool);
}

static struct error *start_worker(struct arena *arena, struct pool *pool)
{
    struct child *child;
    size_t max_bytes = json_get_integer(pool->job, "max_bytes") + ANSWER_SLACK_BYTES;
    struct error *error = duckdb_start_worker(arena, pool->job, pool->database, max_bytes, &child);
    if (error)
        return error;
    struct query_process *worker = memory_zeroed(sizeof *worker);
    *worker = (struct query_process){.pool = pool, .child = child};
    child_watch(child, pool->loop,
                (struct child_listener){.on_message = on_message, .on_end = on_crash, .user = worker});
    TAILQ_INSERT_TAIL(&pool->workers, worker, link);
    pool->worker_count++;
    timer_start(&worker->idle, pool->loop, START_MS, on_idle, worker);
    return NULL;
}

static void send_query(struct query_process *worker, struct query *query)
{
    shares_start(&worker->pool->shares, &query->share, loop_now_ms(worker->pool->loop));
    timer_stop(&worker->idle);
    worker->query = query;
    query->worker = worker;
    child_send(worker->child, query->call->arguments);
}

static bool needs_worker(const struct pool *pool)
{
    const struct query_process *worker;
    TAILQ_FOREACH (worker, &pool->workers, link)
        if (!worker->query)
            return false;
    return pool->worker_count < pool->shares.capacity && (pool->worker_count || pool->shares.waiting_count);
}

static void on_patience_over(void *data)
{
    struct pool *pool = data;
    struct arena *arena = arena_new();
    struct error *error = start_worker(arena, pool);
    struct query *query = next_query(pool);
    if (error && query) {
        shares_remove(&pool->shares, &query->share);
        tool_call_finish(query->call, NULL, error_copy(query->call->arena, error));
    }
    arena_free(arena);
    pool->is_patient = false;
    advance(pool);
}

static void on_review(void *pool)
{
    advance(pool);
}

static void make_way(struct pool *pool)
{
    struct share *share = shares_postpone_one(&pool->shares, loop_now_ms(pool->loop));
    if (share) {
        struct query *query = CONTAINER_OF(share, struct query, share);
        end_worker(query->worker);
        query->worker = NULL;
    }
    if (pool->shares.waiting_count)
        timer_start(&pool->review, pool->loop, SHARES_REVIEW_MS, on_review, pool);
}

static void advance(struct pool *pool)
{
    struct query_process *worker;
    struct query *query;
    TAILQ_FOREACH (worker, &pool->workers, link)
        if (worker->is_ready && !worker->query && (query = next_query(pool)))
            send_query(worker, query);
    make_way(pool);
    bool is_short = needs_worker(pool);
    if (!is_short)
        timer_stop(&pool->patience);
    else if (!pool->is_patient)
        timer_start(&pool->patience, pool->loop, pool->worker_count ? PATIENCE_MS : 0, on_patience_over, pool);
    pool->is_patient = is_short;
}

void pool_start_call(struct tool_call *call)
{
    struct pool *pool = call->function->tool->state;
    struct query *query = call->state = ARENA_NEW(call->arena, struct query);
    *query = (struct query){.call = call, .share.caller = call->caller};
    pool->loop = call->runtime->loop;
    if (!shares_add(&pool->shares, &query->share))
        tool_call_finish(call, NULL,
                         error_new(call->arena, ERROR_UNAVAILABLE, "%d queries are waiting already; try again later",
                                   SHARES_MAX_WAITING));
    advance(pool);
}

/* Killing is the one way to stop a query that DuckDB cannot miss. */
void pool_cancel_call(struct tool_call *call)
{
    struct pool *pool = call->function->tool->state;
    struct query *query = call->state;
    if (query->worker)
        end_worker(query->worker);
    shares_remove(&pool->shares, &query->share);
    advance(pool);
}

static void close_pool(void *data)
{
    struct pool *pool = data;
    for (struct query_process *worker = TAILQ_FIRST(&pool->workers), *next; worker; worker = next) {
        next = TAILQ_NEXT(worker, link);
        end_worker(worker);
    }
    timer_close(&pool->patience);
    timer_close(&pool->review);
}

struct pool *pool_new(struct arena *arena, const json *job, int database, size_t max_workers)
{
    struct pool *pool = ARENA_NEW(arena, struct pool);
    *pool = (struct pool){.job = job, .database = database};
    TAILQ_INIT(&pool->workers);
    shares_init(&pool->shares, max_workers, WORKERS_PER_CALLER);
    arena_on_free(arena, close_pool, pool);
    return pool;
}
