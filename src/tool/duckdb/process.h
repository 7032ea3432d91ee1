/*
 * A worker: this program again, started with a job, one open file and a socket, and nothing else of the server's.
 *
 * Both sides write one JSON object a line. A "prepare" job answers once, with {tables, is_converted, is_text,
 * advice}. A "serve" job answers {} when it is ready, and then {result} to each {sql}. Any answer may have {error}, and
 * one that has is_last is the worker's last. Other lines are what a crashing worker prints.
 */
#pragma once
#include "base/json.h"

#include <sys/types.h>

#define PROCESS_COMMAND "duckdb-worker"
#define PROCESS_FILE_PATH "/proc/self/fd/3"
enum { PROCESS_SOCKET = 0, PROCESS_FILE = 3 };

struct process {
    pid_t pid;
    int socket; /* the caller's to close */
    struct buffer received, last_words;
};

/* The worker dies with the calling thread. */
[[nodiscard]] struct error *process_start(struct arena *arena, const json *job, int file, struct process *out);

/* Takes what was read from the socket. True when the answer is whole, and then it is in received. */
bool process_receive(struct process *process, struct slice bytes);

/* Takes the whole answer out of received. *out is NULL only where the worker cannot be understood. */
[[nodiscard]] struct error *process_take_answer(struct arena *arena, struct process *process, json **out);

/* Kills the worker, without waiting for it to go. */
void process_end(struct process *process);
