#include "scenario/runner/runner.h"

#include "base/clock.h"
#include "scenario/script/protocol.h"

#include <stdlib.h>

enum {
    MAX_WORKERS = 64,                      /* of one scenario */
    MAX_WORKERS_BYTES = 512 * 1024 * 1024, /* of all scenarios, beside what their turns claim */
    /*
     * Most turns are brief, and cost least in a few workers that stay warm. So a turn waits behind this many that have
     * begun lately and wait for nothing, though never for long.
     */
    BRIEF_TURNS_AT_ONCE = 2,
    BRIEF_MS = 20,
    PATIENCE_MS = 250,
    WORKER_IDLE_MS = 20 * SECOND_MS,
    ORIGINAL_IDLE_MS = HOUR_MS,
};

struct script_worker {
    struct runner *runner;
    struct child *child;
    struct job *job; /* NULL while it is idle */
    int64_t began_at_ms;
    struct timer idle;
    TAILQ_ENTRY(script_worker) link;
};

struct runner {
    const struct loaded_project *project;
    struct loop *loop; /* NULL until the first job */
    struct workers *embedders;
    struct child *original;
    bool is_loaded, lacks_room;
    TAILQ_HEAD(, script_worker) workers; /* the first idle one is used, so that the later ones end */
    size_t worker_count, busy_count;
    TAILQ_HEAD(, job) queue;
    struct timer patience, idle;
    LIST_ENTRY(runner) link;
};

static LIST_HEAD(, runner) runners;
static size_t workers_bytes;

static void schedule(struct runner *runner);

/* Room for workers */

static size_t bytes_of_worker(const struct runner *runner)
{
    return runner->project->image_bytes + TURN_FREE_BYTES;
}

static void end_worker(struct script_worker *worker)
{
    struct runner *runner = worker->runner;
    TAILQ_REMOVE(&runner->workers, worker, link);
    runner->worker_count--;
    workers_bytes -= bytes_of_worker(runner);
    child_end(worker->child);
    timer_close(&worker->idle);
    free(worker);
}

static struct script_worker *idle_worker(const struct runner *runner)
{
    struct script_worker *worker = TAILQ_FIRST(&runner->workers);
    while (worker && worker->job)
        worker = TAILQ_NEXT(worker, link);
    return worker;
}

/* The last quarter of either limit is kept for users who have no turn running. */
static size_t limit_for(const struct job *job, size_t limit)
{
    return job->claim.share->running_count ? limit / 4 * 3 : limit;
}

/* Whether another scenario waits for room with fewer workers than this. */
static bool has_needier_rival(const struct runner *runner, size_t worker_count)
{
    const struct runner *other;
    LIST_FOREACH (other, &runners, link)
        if (other != runner && other->lacks_room && other->worker_count < worker_count)
            return true;
    return false;
}

static void end_idle_workers(struct runner *runner, size_t until_bytes)
{
    for (struct script_worker *worker = TAILQ_FIRST(&runner->workers), *next; worker; worker = next) {
        next = TAILQ_NEXT(worker, link);
        if (!worker->job && workers_bytes > until_bytes)
            end_worker(worker);
    }
}

/* Every scenario may have one worker. More come out of what is free or idle, first to the one that has fewest. */
static bool make_room(struct runner *runner, const struct job *job)
{
    size_t most_bytes = limit_for(job, MAX_WORKERS_BYTES) - bytes_of_worker(runner);
    struct runner *other;
    LIST_FOREACH (other, &runners, link)
        end_idle_workers(other, most_bytes);
    return !runner->worker_count || (workers_bytes <= most_bytes && !has_needier_rival(runner, runner->worker_count));
}

/* A worker has become idle or ended. A needier scenario may then take its room first. changed may be NULL. */
static void schedule_after_change(struct runner *changed)
{
    struct runner *other;
    if (changed && !has_needier_rival(changed, changed->worker_count - 1))
        schedule(changed);
    LIST_FOREACH (other, &runners, link)
        if (other != changed && other->lacks_room)
            schedule(other);
    if (changed)
        schedule(changed);
}

/* A worker and its job */

static void on_worker_idle(void *worker)
{
    end_worker(worker);
    schedule_after_change(NULL);
}

static void lose_worker(void *data, struct child_ending ending)
{
    struct script_worker *worker = data;
    struct runner *runner = worker->runner;
    if (worker->job) {
        runner->busy_count--;
        job_lose_worker(worker->job, ending);
    }
    worker->child = NULL;
    end_worker(worker);
    schedule_after_change(runner);
}

static void on_worker_message(void *data, struct slice text)
{
    struct script_worker *worker = data;
    struct runner *runner = worker->runner;
    enum job_progress progress = worker->job ? job_take_message(worker->job, text) : JOB_BROKEN;
    switch (progress) {
    case JOB_GOES_ON:
        schedule(runner);
        break;
    case JOB_LEFT_WORKER:
        worker->job = NULL;
        runner->busy_count--;
        timer_start(&worker->idle, runner->loop, WORKER_IDLE_MS, on_worker_idle, worker);
        schedule_after_change(runner);
        break;
    case JOB_BROKEN:
        child_end(worker->child);
        lose_worker(worker, (struct child_ending){.cause = CHILD_DIED, .words = "what it sent cannot be read"});
        break;
    }
}

static void begin(struct script_worker *worker, struct job *job)
{
    timer_stop(&worker->idle);
    worker->job = job;
    worker->began_at_ms = loop_now_ms(worker->runner->loop);
    worker->runner->busy_count++;
    job_begin(job, worker->child);
}

/* The original */

static void end_original(void *data)
{
    struct runner *runner = data;
    child_end(runner->original);
    runner->original = NULL;
    runner->is_loaded = false;
}

static void fail_loading(struct runner *runner, const char *failure)
{
    end_original(runner);
    for (struct job *job; (job = TAILQ_FIRST(&runner->queue));) {
        TAILQ_REMOVE(&runner->queue, job, link);
        job_give_up(job, failure);
    }
}

static void on_original_message(void *data, struct slice text)
{
    struct runner *runner = data;
    struct arena *arena = arena_new();
    const json *message = json_parse_or_null(arena, text);
    const struct error *error = protocol_read_errors(arena, json_get(message, "errors"));
    if (json_get(message, "ask")) {
        loading_answer(arena, runner->project, runner->original, message);
    } else if (error) {
        fail_loading(runner, error->message);
    } else {
        runner->is_loaded = true;
        child_limit_silence(runner->original, 0);
        child_limit_cpu(runner->original, 0);
        schedule(runner);
    }
    arena_free(arena);
}

static void on_original_end(void *data, struct child_ending ending)
{
    struct runner *runner = data;
    struct arena *arena = arena_new();
    runner->original = NULL;
    if (!runner->is_loaded)
        fail_loading(runner, loading_explain_ending(arena, ending));
    runner->is_loaded = false;
    arena_free(arena);
    schedule(runner);
}

static void start_original(struct runner *runner, struct arena *arena)
{
    const struct error *error = loading_start(arena, runner->project, &runner->original);
    if (error)
        fail_loading(runner, error->message);
    else
        child_watch(
            runner->original, runner->loop,
            (struct child_listener){.on_message = on_original_message, .on_end = on_original_end, .user = runner});
}

/* Scheduling */

static void begin_in_new_worker(struct runner *runner, struct job *job)
{
    struct child *child;
    const struct error *error = child_copy(job->arena, runner->original, &child);
    if (error) {
        end_original(runner);
        job_retry(job, error->message);
        return;
    }
    struct script_worker *worker = memory_zeroed(sizeof *worker);
    *worker = (struct script_worker){.runner = runner, .child = child};
    child_watch(child, runner->loop,
                (struct child_listener){.on_message = on_worker_message, .on_end = lose_worker, .user = worker});
    TAILQ_INSERT_TAIL(&runner->workers, worker, link);
    runner->worker_count++;
    workers_bytes += bytes_of_worker(runner);
    begin(worker, job);
}

/* The oldest of those whose users have the fewest turns running. */
static struct job *next_job(const struct runner *runner)
{
    struct job *best = TAILQ_FIRST(&runner->queue);
    for (struct job *job = best; job && best->claim.share->running_count; job = TAILQ_NEXT(job, link))
        if (job->claim.share->running_count < best->claim.share->running_count)
            best = job;
    return best && runner->busy_count < limit_for(best, MAX_WORKERS) ? best : NULL;
}

static bool should_wait_behind_brief_turns(const struct runner *runner)
{
    int64_t now_ms = loop_now_ms(runner->loop);
    size_t brief_count = 0;
    const struct script_worker *worker;
    TAILQ_FOREACH (worker, &runner->workers, link)
        brief_count += worker->job && worker->job->state == JOB_COMPUTING && now_ms - worker->began_at_ms < BRIEF_MS;
    return brief_count >= BRIEF_TURNS_AT_ONCE && now_ms - TAILQ_FIRST(&runner->queue)->queued_at_ms < PATIENCE_MS;
}

static void on_patience_over(void *runner)
{
    schedule(runner);
}

/* False where the job has to wait. */
static bool can_start_worker(struct runner *runner, struct job *job)
{
    if (!runner->original)
        start_original(runner, job->arena);
    if (!runner->is_loaded)
        return false;
    runner->lacks_room = !make_room(runner, job);
    return !runner->lacks_room;
}

static void schedule(struct runner *runner)
{
    runner->lacks_room = false;
    for (struct job *job; (job = next_job(runner));) {
        if (should_wait_behind_brief_turns(runner)) {
            timer_start(&runner->patience, runner->loop, BRIEF_MS / 2, on_patience_over, runner);
            return;
        }
        struct script_worker *worker = idle_worker(runner);
        if (!worker && !can_start_worker(runner, job))
            return;
        TAILQ_REMOVE(&runner->queue, job, link);
        if (worker)
            begin(worker, job);
        else
            begin_in_new_worker(runner, job);
    }
}

static void requeue(struct job *job)
{
    TAILQ_INSERT_HEAD(&job->runner->queue, job, link);
    schedule(job->runner);
}

void runner_submit(struct runner *runner, struct loop *loop, struct job *job)
{
    if (!runner->loop) {
        LIST_INSERT_HEAD(&runners, runner, link);
        runner->embedders = workers_new(loop, &(struct workers_options){.max_threads = 2});
    }
    runner->loop = loop;
    job->runner = runner;
    job->embedders = runner->embedders;
    job->queued_at_ms = loop_now_ms(loop);
    job_open(job, loop, runner->project, requeue);
    TAILQ_INSERT_TAIL(&runner->queue, job, link);
    timer_start(&runner->idle, loop, ORIGINAL_IDLE_MS, end_original, runner);
    schedule(runner);
}

static void free_runner(void *data)
{
    struct runner *runner = data;
    if (!runner->loop)
        return;
    LIST_REMOVE(runner, link);
    workers_free(runner->embedders);
    end_idle_workers(runner, 0);
    end_original(runner);
    timer_close(&runner->patience);
    timer_close(&runner->idle);
}

struct runner *runner_new(struct arena *arena, const struct loaded_project *project)
{
    struct runner *runner = ARENA_NEW(arena, struct runner);
    runner->project = project;
    TAILQ_INIT(&runner->workers);
    TAILQ_INIT(&runner->queue);
    arena_on_free(arena, free_runner, runner);
    return runner;
}
