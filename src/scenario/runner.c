#include "scenario/runner.h"

#include <pthread.h>

struct runner {
    struct engine *engine;
    struct workers *workers;
    struct bell questions;
    pthread_mutex_t lock;
    TAILQ_HEAD(, job) asking;
};

static struct error *ask(struct engine_host *host, struct arena *arena, const char *service, const json *request,
                         json **out)
{
    struct job *job = CONTAINER_OF(host, struct job, host);
    job->question = (struct question){arena, service, request};
    pthread_mutex_lock(&job->runner->lock);
    TAILQ_INSERT_TAIL(&job->runner->asking, job, link);
    pthread_mutex_unlock(&job->runner->lock);
    bell_ring(&job->runner->questions);
    while (sem_wait(&job->answered))
        continue;
    *out = job->answer;
    return NULL;
}

void job_answer(struct job *job, const json *answer)
{
    job->answer = answer ? json_clone(job->question.arena, answer) : NULL;
    sem_post(&job->answered);
}

static void take_questions(void *data)
{
    struct runner *runner = data;
    for (;;) {
        pthread_mutex_lock(&runner->lock);
        struct job *job = TAILQ_FIRST(&runner->asking);
        if (job)
            TAILQ_REMOVE(&runner->asking, job, link);
        pthread_mutex_unlock(&runner->lock);
        if (!job)
            return;
        job->on_question(job->user, &job->question);
    }
}

static void run(struct work *work, [[maybe_unused]] void **thread_state)
{
    struct job *job = CONTAINER_OF(work, struct job, work);
    job->output = engine_run(job->runner->engine, job->arena, job->input, &job->host);
}

static void done(struct work *work)
{
    struct job *job = CONTAINER_OF(work, struct job, work);
    sem_destroy(&job->answered);
    job->on_done(job->user, job->output);
}

void runner_submit(struct runner *runner, struct loop *loop, struct job *job)
{
    if (!runner->workers) {
        runner->workers = workers_new(loop, &(struct workers_options){.max_threads = RUNNER_MAX_THREADS});
        bell_open(&runner->questions, loop, take_questions, runner);
    }
    job->runner = runner;
    job->host.ask = ask;
    job->work = (struct work){run, done};
    sem_init(&job->answered, 0, 0);
    workers_submit(runner->workers, &job->work);
}

static void free_runner(void *data)
{
    struct runner *runner = data;
    workers_free(runner->workers);
    if (runner->workers)
        bell_close(&runner->questions);
    pthread_mutex_destroy(&runner->lock);
}

struct runner *runner_new(struct arena *arena, struct engine *engine)
{
    struct runner *runner = ARENA_NEW(arena, struct runner);
    *runner = (struct runner){engine, .lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&runner->asking);
    arena_on_free(arena, free_runner, runner);
    return runner;
}
