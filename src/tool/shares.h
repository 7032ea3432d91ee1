/*
 * Shares a pool's workers fairly among reads, which can be stopped and run again. Whoever has asked for least goes
 * first. Slow reads may fill the pool, but when somebody else waits, those beyond half of it give way.
 */
#pragma once
#include "base/loop.h"

enum { SHARES_MAX_WAITING = 1000, SHARES_SLOW_MS = 300, SHARES_REVIEW_MS = 50 };

/* Embed it in the job. Zero it, and set the fields above the line. */
struct share {
    const void *caller; /* one turn, or one request. Only compared */
    const void *group;  /* optional; a quarter of the pool is kept from any one group */

    struct share_owner *owner;
    enum { SHARE_NEW, SHARE_RUNNING, SHARE_POSTPONED } state;
    int64_t slow_at_ms;
    TAILQ_ENTRY(share) link;
};

struct shares {
    size_t capacity, max_per_caller;
    size_t waiting_count, running_count;
    TAILQ_HEAD(share_queue, share) waiting, running;
    TAILQ_HEAD(, share_owner) owners;
};

void shares_init(struct shares *shares, size_t capacity, size_t max_per_caller);

/* False, and nothing happens, when too many wait already. */
[[nodiscard]] bool shares_add(struct shares *shares, struct share *share);
void shares_remove(struct shares *shares, struct share *share);

/* The one to run next, or NULL if none may run now. */
struct share *shares_next(const struct shares *shares, int64_t now_ms);
void shares_start(struct shares *shares, struct share *share, int64_t now_ms);

/*
 * A running one that must give way, or NULL. It waits again, and the pool must stop its work. While any wait, ask
 * again every SHARES_REVIEW_MS.
 */
struct share *shares_postpone_one(struct shares *shares, int64_t now_ms);
