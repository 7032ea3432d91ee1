/*
 * Runs one scenario's turns, each in a sealed worker that runs no other meanwhile, so that a kill costs only that turn.
 * The first turn starts the original, which loads the project; workers are copies of it. On the loop.
 */
#pragma once
#include "scenario/runner/job.h"

struct runner;

/* It lives in arena, which is freed on the loop once a job has run. project is borrowed. */
struct runner *runner_new(struct arena *arena, const struct loaded_project *project);

void runner_submit(struct runner *runner, struct loop *loop, struct job *job);
