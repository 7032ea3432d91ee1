/*
 * Runs one scenario's turns, each in a sealed worker that runs no other meanwhile, so that a kill costs only that turn.
 * The first turn starts the original, which loads the project; workers are copies of it. On the loop.
 */
#pragma once
#include "scenario/loading.h"
#include "scenario/shares.h"

struct runner;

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
    struct script_worker *worker;
    enum { JOB_QUEUED, JOB_COMPUTING, JOB_ASKING, JOB_CLAIMING } state;
    int64_t queued_at_ms;
    struct claim claim;
    size_t script_bytes, answer_bytes; /* what the claim is for */
    struct arena *message_arena;
    const json *reply, *output;
    const char *failure; /* of its first try; the second runs the project's error handlers */
    const char *loss;    /* why its worker went while a question was open */
    bool is_repeatable;
    struct task finish;
    TAILQ_ENTRY(job) link;
};

/* It lives in arena, which is freed on the loop once a job has run. project is borrowed. */
struct runner *runner_new(struct arena *arena, const struct loaded_project *project);

void runner_submit(struct runner *runner, struct loop *loop, struct job *job);

/* answer may be NULL. It must last as long as the question's arena. */
void job_answer(struct job *job, const json *answer);

/* The script gets an exception. */
void job_refuse(struct job *job, const struct error *error);
