/* Runs one scenario's turns on threads of its own, so that its scripts keep neither the loop nor another scenario
 * waiting. */
#pragma once
#include "base/workers.h"
#include "scenario/script/engine.h"

#include <semaphore.h>

enum { RUNNER_MAX_THREADS = 64 };

struct runner;

/* What a script is waiting for. Its thread is asleep until job_answer, so the loop may use the arena. */
struct question {
    struct arena *arena;
    const char *service;
    const json *request;
};

/* Set the fields above the line. Until on_done nothing else may touch the arena or the input. */
struct job {
    struct arena *arena;
    const json *input;
    void (*on_question)(void *user, const struct question *question); /* leads to one job_answer */
    void (*on_done)(void *user, const json *output);
    void *user;

    struct runner *runner;
    struct work work;
    struct engine_host host;
    const json *output;
    struct question question;
    json *answer;
    sem_t answered;
    TAILQ_ENTRY(job) link;
};

/* It lives in arena, which is freed on the loop once a job has run. Threads start on first use. */
struct runner *runner_new(struct arena *arena, struct engine *engine);

void runner_submit(struct runner *runner, struct loop *loop, struct job *job);

/* answer may be NULL, and is copied. */
void job_answer(struct job *job, const json *answer);
