/*
 * Brings the search index and the statistics up to date, in batches and on worker threads. A turn only clears a flag in
 * the row that it writes anyway. A conversation is taken once it has ended or fallen quiet, or when someone asks.
 */
#pragma once
#include "work/scheduler.h"

struct indexer;

/* Both are borrowed. */
struct indexer *indexer_start(struct scheduler *scheduler, struct loop *loop);

/* Blocks until the batch under way is stored. Nothing may be waiting. Accepts NULL. */
void indexer_stop(struct indexer *indexer);

/* Keep it until on_ready, which runs once, later. is_complete is false if that took too long. The error is borrowed. */
struct index_waiter {
    void (*on_ready)(void *user, bool is_complete, const struct error *error);
    void *user;

    int64_t pass, deadline;
    TAILQ_ENTRY(index_waiter) link;
};

/* Waits until all that is stored by now is in the index. */
void indexer_catch_up(struct indexer *indexer, struct index_waiter *waiter);
