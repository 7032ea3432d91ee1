/* One turn's talk with the worker that runs it, and what becomes of it when that fails. */
#pragma once
#include "base/workers.h"
#include "scenario/runner/loading.h"
#include "scenario/runner/shares.h"

/* What a script is waiting for. The arena is for the work of answering, and lasts until the answer has been used. */
struct question {
    struct arena *arena;
    const char *service;
    const json *request;
};

/* Zero it and set the fields above the line. script/js/types.d.ts has the shapes of the input and the output. */
struct job {
    struct arena *arena; /* gets the output */
    const json *input;
    const char *user_key; /* turns with the same one share what a user may hold */
    void (*on_question)(void *user, const struct question *question); /* leads to one job_answer or job_refuse */
    void (*on_done)(void *user, const json *output); /* later. A failed turn has "error", and an error reply */
    void *user;

    struct runner *runner;
    struct loop *loop;
    struct workers *embedders;
    struct work embedding;
    struct slice embedded_text;
    const char *vector;
    const struct loaded_project *project;
    struct child *child; /* its worker's, while it has one */
    enum { JOB_QUEUED, JOB_COMPUTING, JOB_ASKING, JOB_CLAIMING } state;
    int64_t queued_at_ms;
    struct claim claim;
    size_t script_bytes, answer_bytes; /* what the claim is for */
    struct arena *message_arena;
    const json *reply, *output;
    const char *failure; /* of its first try; the second runs the project's error handlers */
    const char *loss;    /* why its worker went while a question was open */
    bool is_repeatable;  /* nothing has come of it yet, and it has not been repeated */
    void (*requeue)(struct job *job);
    struct task next_step; /* requeue, or on_done */
    TAILQ_ENTRY(job) link;
};

/* answer may be NULL. It must last as long as the question's arena. */
void job_answer(struct job *job, const json *answer);

/* The script gets an exception. */
void job_refuse(struct job *job, const struct error *error);

/* The rest is for the runner, and calls none of its functions at once. */

/* requeue runs when the job needs a worker again. */
void job_open(struct job *job, struct loop *loop, const struct loaded_project *project,
              void (*requeue)(struct job *job));
void job_begin(struct job *job, struct child *child);

/* After JOB_BROKEN the worker must be ended, with job_lose_worker. */
enum job_progress { JOB_GOES_ON, JOB_LEFT_WORKER, JOB_BROKEN };
enum job_progress job_take_message(struct job *job, struct slice text);

void job_lose_worker(struct job *job, struct child_ending ending);

/* For a job without a worker. job_retry requeues it, if it has a try left. job_give_up runs no error handler. */
void job_retry(struct job *job, const char *failure);
void job_give_up(struct job *job, const char *failure);
