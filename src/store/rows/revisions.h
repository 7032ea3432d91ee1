/* Whoever has made a change may send their next request to any node, so its answer waits until all have it. */
#pragma once
#include "store/store.h"

/* This node has put this revision into effect. The subject is a workspace's id, for its project, or another name. */
void revision_confirm(struct store *store, const char *subject, int64_t revision);

/* Set the fields above the line, and keep it until on_done. */
struct revision_wait {
    struct store *store;
    const char *subject;
    int64_t revision;
    void (*on_done)(void *user);
    void *user;

    struct store_job job;
    struct timer pause;
    int64_t deadline_ms, nodes_behind;
};

/* Until every other living node has confirmed it or a later one, but for 5 s at most. On SQLite on_done runs at once.
 */
void revision_await(struct revision_wait *wait);
