#include "scenario/runner.h"

#include "base/clock.h"
#include "scenario/script/engine.h"
#include "scenario/script/protocol.h"

#include <stdlib.h>
#include <sys/param.h>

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
    /* QuickJS has half a second to stop a script itself, which tells the line. One slow operation can keep it from
       that. */
    KILL_AFTER_CPU_MS = ENGINE_MAX_CPU_MS + 500,
    MAX_SILENCE_MS = 5 * MINUTE_MS,
    COPIES_OF_ANSWER = 4, /* that a worker makes as it reads one */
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

/* The end of a job */

static void free_arena(void *arena)
{
    arena_free(arena);
}

static void deliver(void *data)
{
    struct job *job = data;
    arena_on_free(job->arena, free_arena, job->message_arena);
    job->on_done(job->user, job->output);
}

static void finish(struct job *job, const json *output)
{
    share_close(job->claim.share);
    job->output = output;
    task_defer(&job->finish, job->runner->loop, deliver, job);
}

/* What is left when not even the project's error handlers can run. */
static void give_up(struct job *job, const char *failure)
{
    struct arena *arena = job->arena;
    json *output = json_new_object(arena), *reply = json_new_object(arena);
    json_set_text(arena, reply, "type", "text");
    json_set(arena, reply, "text", json_get(job->runner->project->facts, "errorReply"));
    json_push(arena, json_set_array(arena, output, "replies"), reply);
    json_set(arena, output, "memory", json_get(job->input, "memory"));
    json_set(arena, output, "client", json_get(job->input, "client"));
    json_set_text(arena, output, "error", job->failure ? job->failure : text_copy(arena, failure));
    finish(job, output);
}

/* Unless it can simply run again, the turn is lost, and the error handlers run from the data that it began with. */
static void retry(struct job *job, const char *failure)
{
    if (job->failure) {
        give_up(job, failure);
        return;
    }
    job->failure = job->is_repeatable ? NULL : text_copy(job->arena, failure);
    job->is_repeatable = false;
    job->state = JOB_QUEUED;
    TAILQ_INSERT_HEAD(&job->runner->queue, job, link);
}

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

static bool has_more_than_one_in_need(const struct runner *runner, size_t worker_count)
{
    const struct runner *other;
    LIST_FOREACH (other, &runners, link)
        if (other != runner && other->lacks_room && other->worker_count < worker_count)
            return true;
    return false;
}

/* Every scenario may have one worker. More come out of what is free or idle, first to the one that has fewest. */
static bool make_room(struct runner *runner, const struct job *job)
{
    size_t most_bytes = limit_for(job, MAX_WORKERS_BYTES) - bytes_of_worker(runner);
    struct runner *other;
    LIST_FOREACH (other, &runners, link)
        for (struct script_worker *idle; workers_bytes > most_bytes && (idle = idle_worker(other));)
            end_worker(idle);
    return !runner->worker_count ||
           (workers_bytes <= most_bytes && !has_more_than_one_in_need(runner, runner->worker_count));
}

static void schedule_after_change(struct runner *changed)
{
    struct runner *other;
    if (changed && !has_more_than_one_in_need(changed, changed->worker_count - 1))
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

static struct job *take_job(struct script_worker *worker)
{
    struct job *job = worker->job;
    worker->job = NULL;
    worker->runner->busy_count--;
    job->worker = NULL;
    job->claim.share->running_count--;
    claim_release(&job->claim);
    return job;
}

static void lose_worker(struct script_worker *worker, struct child_ending ending)
{
    struct runner *runner = worker->runner;
    struct job *job = worker->job ? take_job(worker) : NULL;
    end_worker(worker);
    if (job) {
        const char *loss = loading_explain_ending(job->arena, ending);
        job->is_repeatable &= ending.cause == CHILD_DIED;
        if (job->state == JOB_ASKING)
            job->loss = loss;
        else
            retry(job, loss);
    }
    schedule_after_change(runner);
}

static void on_worker_end(void *data, struct child_ending ending)
{
    struct script_worker *worker = data;
    worker->child = NULL;
    lose_worker(worker, ending);
}

static void send_to_worker(struct job *job, const json *message)
{
    job->state = JOB_COMPUTING;
    child_limit_silence(job->worker->child, MAX_SILENCE_MS);
    child_send(job->worker->child, message);
}

static void on_granted(struct claim *claim)
{
    struct job *job = CONTAINER_OF(claim, struct job, claim);
    send_to_worker(job, job->reply);
}

/* The worker waits for the reply, so it waits for the memory too. */
static void reply_when_there_is_memory(struct job *job, const json *reply)
{
    job->state = JOB_CLAIMING;
    job->reply = reply;
    size_t answer_bytes = job->answer_bytes > TURN_FREE_BYTES / 2 ? job->answer_bytes : 0;
    claim_raise(&job->claim, job->script_bytes + answer_bytes);
}

static void answer_question(struct job *job, const json *answer, const struct error *error)
{
    if (!job->worker) {
        retry(job, job->loss);
        schedule(job->runner);
        return;
    }
    const json *reply = protocol_answer(job->message_arena, answer, error);
    size_t bytes = COPIES_OF_ANSWER * json_written_bytes(reply);
    job->answer_bytes = MAX(job->answer_bytes, bytes);
    reply_when_there_is_memory(job, reply);
}

void job_answer(struct job *job, const json *answer)
{
    answer_question(job, answer, NULL);
}

void job_refuse(struct job *job, const struct error *error)
{
    answer_question(job, NULL, error);
}

static void take_question(struct job *job, const struct question *question)
{
    job->state = JOB_ASKING;
    if (text_equal(question->service, "zone")) {
        json *offset = NULL;
        const struct error *error = protocol_zone_offset(question->arena, question->request, &offset);
        answer_question(job, offset, error);
        return;
    }
    job->is_repeatable = false;
    job->on_question(job->user, question);
}

static void on_worker_message(void *data, struct slice text)
{
    struct script_worker *worker = data;
    struct runner *runner = worker->runner;
    struct job *job = worker->job;
    if (!job || job->state != JOB_COMPUTING) {
        lose_worker(worker, (struct child_ending){.cause = CHILD_DIED, .words = "it spoke out of turn"});
        return;
    }
    child_limit_silence(worker->child, 0);
    arena_free(job->message_arena);
    struct arena *arena = job->message_arena = arena_new();
    const json *message = json_parse_or_null(arena, text);
    const char *service = json_get_text(message, "ask"), *failure = json_get_text(message, "failure");
    if (service) {
        take_question(job,
                      &(struct question){.arena = arena, .service = service, .request = json_get(message, "request")});
        schedule(runner);
    } else if (json_get(message, "claim")) {
        job->script_bytes = MIN((size_t)json_get_integer(message, "claim"), TURN_MAX_BYTES);
        reply_when_there_is_memory(job, json_new_object(arena));
    } else if (failure || json_is_object(json_get(message, "output"))) {
        job->is_repeatable = false;
        child_limit_cpu(worker->child, 0);
        timer_start(&worker->idle, runner->loop, WORKER_IDLE_MS, on_worker_idle, worker);
        if (failure)
            retry(take_job(worker), failure);
        else
            finish(take_job(worker), json_get(message, "output"));
        schedule_after_change(runner);
    } else {
        lose_worker(worker, (struct child_ending){.cause = CHILD_DIED, .words = "its data cannot be read"});
    }
}

static void begin(struct script_worker *worker, struct job *job)
{
    timer_stop(&worker->idle);
    worker->job = job;
    worker->began_at_ms = loop_now_ms(worker->runner->loop);
    worker->runner->busy_count++;
    job->worker = worker;
    job->claim.share->running_count++;
    job->script_bytes = job->answer_bytes = 0;
    json *input = json_copy(job->arena, job->input);
    json_set_text(job->arena, input, "failure", job->failure);
    child_limit_cpu(worker->child, KILL_AFTER_CPU_MS);
    send_to_worker(job, input);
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
        give_up(job, failure);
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

/* Scheduling. It calls nobody back. */

static void begin_in_new_worker(struct runner *runner, struct job *job)
{
    struct child *child;
    const struct error *error = child_copy(job->arena, runner->original, &child);
    if (error) {
        end_original(runner);
        retry(job, error->message);
        return;
    }
    struct script_worker *worker = memory_zeroed(sizeof *worker);
    *worker = (struct script_worker){.runner = runner, .child = child};
    child_watch(child, runner->loop,
                (struct child_listener){.on_message = on_worker_message, .on_end = on_worker_end, .user = worker});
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

void runner_submit(struct runner *runner, struct loop *loop, struct job *job)
{
    if (!runner->loop)
        LIST_INSERT_HEAD(&runners, runner, link);
    runner->loop = loop;
    job->runner = runner;
    job->queued_at_ms = loop_now_ms(loop);
    job->is_repeatable = true;
    job->claim = (struct claim){.share = share_open(job->user_key), .on_granted = on_granted};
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
    for (struct script_worker *worker = TAILQ_FIRST(&runner->workers), *next; worker; worker = next) {
        next = TAILQ_NEXT(worker, link);
        end_worker(worker);
    }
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
