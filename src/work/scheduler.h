/*
 * The one loop of a workspace's background work. A source says how to find what is due and what to do with it; the
 * scheduler keeps the time, runs one round of it at a time, tries again when the store fails, and tells it when a node
 * has gone. Work that needs a row of its own uses queue.h, which is such a source.
 */
#pragma once
#include "store/store.h"

#define WORK_AT_ONCE INT64_C(0)
#define WORK_NEVER INT64_MAX

struct scheduler;

/* Milliseconds since 1970. */
struct work_clock {
    int64_t (*now_ms)(const struct work_clock *clock);
};

/* All are borrowed. A NULL clock is the system's. */
struct scheduler *scheduler_new(struct loop *loop, struct store *store, const struct work_clock *clock);

/* Stop every source first. Accepts NULL. */
void scheduler_free(struct scheduler *scheduler);

int64_t scheduler_now_ms(const struct scheduler *scheduler);

/* For a clock that is set by hand: blocks until no round is due or running, and returns when the next is due. */
int64_t scheduler_catch_up(struct scheduler *scheduler);

struct work_round {
    struct arena *arena; /* freed when the round ends */
    int64_t now_ms;      /* when it began */
    /* Work may have lost its owner: this is the first round, a node has gone, or a commit's answer was lost. */
    bool takes_over;
};

/* Zero it and set the fields above the line. Its callbacks get user. */
struct work_source {
    const char *name; /* for the log */
    /* Begins a round. It, and each step's then, lead to either work_step or work_end_round. */
    void (*begin)(void *user);
    /* Optional. A step has failed, which ends the round; the next begins within seconds. */
    void (*on_failure)(void *user, const struct error *error);
    void *user;
    bool wakes_to_take_over; /* when a node has gone */
    unsigned quiet_retries;  /* for rounds that may collide: so many are repeated at once before it is a failure */

    struct work_round round; /* for the source to read */
    struct scheduler *scheduler;
    int64_t due_at;
    unsigned failures, retries;
    bool must_take_over;
    struct store_job job;
    void (*run)(struct transaction *transaction, void *user);
    void (*then)(void *user);
    TAILQ_ENTRY(work_source) link;
};

/* The source is borrowed until work_stop. */
void work_start(struct work_source *source, struct scheduler *scheduler, int64_t first_due_at);

/* Blocks until the round under way has ended. No other follows. */
void work_stop(struct work_source *source);

/* A round begins soon, or by that time; one that is under way does not count. Neither calls back at once. */
void work_wake(struct work_source *source);
void work_wake_at(struct work_source *source, int64_t time_ms);

/* No round is under way, and nobody has called work_wake since the last began. */
bool work_is_still(const struct work_source *source);

/* Blocks until the next round of any source has ended. One must be coming. */
void work_await_round(struct work_source *source);

enum work_access {
    WORK_READ,
    WORK_SEARCH,           /* as store_search */
    WORK_WRITE,            /* alone among all nodes */
    WORK_CONCURRENT_WRITE, /* it must lock what it reads */
};

/* One transaction of the round, as a store_job in its arena. then runs only if it succeeds. */
void work_step(struct work_source *source, enum work_access access,
               void (*run)(struct transaction *transaction, void *user), void (*then)(void *user));

/* due_at is that of the next round. */
void work_end_round(struct work_source *source, int64_t due_at);
