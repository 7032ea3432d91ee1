#include "tool/shares.h"

#include <stdlib.h>

struct share_owner {
    const void *caller;
    size_t asked, running;
    TAILQ_ENTRY(share_owner) link;
};

void shares_init(struct shares *shares, size_t capacity, size_t max_per_caller)
{
    *shares = (struct shares){.capacity = capacity, .max_per_caller = max_per_caller};
    TAILQ_INIT(&shares->waiting);
    TAILQ_INIT(&shares->running);
    TAILQ_INIT(&shares->owners);
}

static void enter(struct shares *shares, struct share *share)
{
    bool is_running = share->state == SHARE_RUNNING;
    TAILQ_INSERT_TAIL(is_running ? &shares->running : &shares->waiting, share, link);
    ++*(is_running ? &shares->running_count : &shares->waiting_count);
    share->owner->running += is_running;
}

static void leave(struct shares *shares, struct share *share)
{
    bool is_running = share->state == SHARE_RUNNING;
    TAILQ_REMOVE(is_running ? &shares->running : &shares->waiting, share, link);
    --*(is_running ? &shares->running_count : &shares->waiting_count);
    share->owner->running -= is_running;
}

bool shares_add(struct shares *shares, struct share *share)
{
    if (shares->waiting_count >= SHARES_MAX_WAITING)
        return false;
    TAILQ_FOREACH (share->owner, &shares->owners, link)
        if (share->owner->caller == share->caller)
            break;
    if (!share->owner) {
        share->owner = memory_zeroed(sizeof *share->owner);
        share->owner->caller = share->caller;
        TAILQ_INSERT_HEAD(&shares->owners, share->owner, link);
    }
    share->owner->asked++;
    enter(shares, share);
    return true;
}

void shares_remove(struct shares *shares, struct share *share)
{
    leave(shares, share);
    if (--share->owner->asked)
        return;
    TAILQ_REMOVE(&shares->owners, share->owner, link);
    free(share->owner);
}

void shares_start(struct shares *shares, struct share *share, int64_t now_ms)
{
    leave(shares, share);
    share->slow_at_ms = share->state == SHARE_POSTPONED ? now_ms : now_ms + SHARES_SLOW_MS;
    share->state = SHARE_RUNNING;
    enter(shares, share);
}

static size_t count_slow(const struct shares *shares, int64_t now_ms)
{
    size_t count = 0;
    const struct share *share;
    TAILQ_FOREACH (share, &shares->running, link)
        count += share->slow_at_ms <= now_ms;
    return count;
}

static size_t slow_places(const struct shares *shares)
{
    return (shares->capacity + 1) / 2;
}

static bool group_is_full(const struct shares *shares, const void *group)
{
    size_t count = 0;
    const struct share *share;
    TAILQ_FOREACH (share, &shares->running, link)
        count += group && share->group == group;
    return count >= shares->capacity - ((shares->capacity + 2) / 4);
}

/* Behind a crowd of slow reads the latest goes first: the earlier ones have probably come with that crowd. */
static bool goes_before(const struct share *later, const struct share *earlier, bool is_crowded)
{
    if (later->state != earlier->state)
        return later->state == SHARE_POSTPONED;
    if (later->owner->asked != earlier->owner->asked)
        return later->owner->asked < earlier->owner->asked;
    return is_crowded && later->state == SHARE_NEW && later->owner != earlier->owner;
}

static struct share *choose_waiting(const struct shares *shares, int64_t now_ms, bool minds_groups)
{
    bool is_crowded = count_slow(shares, now_ms) >= slow_places(shares);
    struct share *share, *best = NULL;
    TAILQ_FOREACH (share, &shares->waiting, link)
        if (share->owner->running < shares->max_per_caller && !(is_crowded && share->state == SHARE_POSTPONED) &&
            (!best || goes_before(share, best, is_crowded)) && !(minds_groups && group_is_full(shares, share->group)))
            best = share;
    return best;
}

struct share *shares_next(const struct shares *shares, int64_t now_ms)
{
    return shares->running_count < shares->capacity ? choose_waiting(shares, now_ms, true) : NULL;
}

struct share *shares_postpone_one(struct shares *shares, int64_t now_ms)
{
    if (count_slow(shares, now_ms) <= slow_places(shares) || shares_next(shares, now_ms))
        return NULL;
    const struct share *waiter = choose_waiting(shares, now_ms, false);
    if (!waiter)
        return NULL;
    bool needs_group = group_is_full(shares, waiter->group);
    struct share *share, *chosen = NULL;
    /* Of the greediest caller, the one that loses least work. */
    TAILQ_FOREACH (share, &shares->running, link)
        if (share->slow_at_ms <= now_ms && share->owner != waiter->owner &&
            (!needs_group || share->group == waiter->group) && (!chosen || share->owner->asked >= chosen->owner->asked))
            chosen = share;
    if (chosen) {
        leave(shares, chosen);
        chosen->state = SHARE_POSTPONED;
        enter(shares, chosen);
    }
    return chosen;
}
