/*
 * The supervisor of child processes. A child is this program again, executed anew with one command, so it has none of
 * the server's memory, environment or descriptors. It seals itself (sandbox.h) before it reads anything of a
 * stranger's, and the one way to stop it is a kill. parent.h is its own side.
 */
#pragma once
#include "base/loop.h"
#include "process/wire.h"

struct child;

struct child_options {
    const char *name;                  /* for messages, as in "a DuckDB worker"; static */
    const char *program;               /* optional; the path of one of ours to run in place of this one */
    const char *command;               /* of this program */
    const char *argument;              /* optional. Any user of the machine can read it */
    const char *library_folder;        /* optional; where it finds shared libraries, if not where the server does */
    const char *const *kept_variables; /* optional; the starts of the variables that it inherits, and then NULL */
    int file;                          /* optional; becomes its CHILD_FILE */
    size_t max_message_bytes;          /* a child that sends more is killed */
    const _Atomic bool *is_cancelled;  /* optional; any thread sets it, and a child that is awaited is killed */
};

struct child_ending {
    enum child_cause { CHILD_DIED, CHILD_OVER_CPU, CHILD_SILENT, CHILD_MESSAGE_TOO_LARGE, CHILD_CANCELLED } cause;
    const char *words; /* static */
};

[[nodiscard]] struct error *child_start(struct arena *arena, const struct child_options *options, struct child **out);

/*
 * Has a child that waits in parent_serve_copies fork. The copy shares what the original has loaded and costs far less
 * to start, but is a child like any other, and may outlive the original.
 */
[[nodiscard]] struct error *child_copy(struct arena *arena, struct child *original, struct child **out);

/* Never blocks. A child that has gone shows as its ending. */
void child_send(struct child *child, const json *message);

/* It is killed once it has used this much more of the processor, or has been silent this long. 0 lifts the limit. */
void child_limit_cpu(struct child *child, int64_t cpu_ms);
void child_limit_silence(struct child *child, int64_t silence_ms);

/* Either the loop hears a child, or one thread waits for it. A message is JSON, unchecked. */

struct child_listener {
    void (*on_message)(void *user, struct slice message);
    void (*on_end)(void *user, struct child_ending ending); /* the child is freed; not after child_end */
    void *user;
};
void child_watch(struct child *child, struct loop *loop, struct child_listener listener);

/* Blocks. *message lasts until the next call. False if the child has gone instead, which still needs child_end. */
bool child_await(struct child *child, struct slice *message, struct child_ending *ending);

/* Kills it. A watched child is reaped later, on the loop. Accepts NULL. */
void child_end(struct child *child);
