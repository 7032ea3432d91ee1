/* The store: jobs run SQL on worker threads, and finish on the loop. Writes commit in groups, in the order given. */
#pragma once
#include "base/workers.h"
#include "store/sql.h"

#define DEFAULT_WORKSPACE "default"

struct store;

struct store_options {
    const char *folder; /* NULL keeps everything in memory, and no files */
    bool must_exist;
    bool is_exclusive; /* for a server: refuses a folder that another one is using */
};

/* Blocks while it opens and migrates. */
[[nodiscard]] struct error *store_open(struct arena *arena, struct loop *loop, const struct store_options *options,
                                       struct store **out);

/* Finishes every job first. Accepts NULL. */
void store_close(struct store *store);

const char *store_folder(const struct store *store);

/* Embed it in what the job needs. Until done runs, nothing else may touch the arena or what run reads. */
struct store_job {
    struct arena *arena;
    /* On a worker. A write may run again after a rollback, so it sets its results afresh each time. */
    void (*run)(struct transaction *transaction, void *user);
    /* On the loop. After a write with no error, the data is on disk. */
    void (*done)(void *user, struct error *error);
    void *user;

    struct work work;
    struct store *store;
    struct error *error;
};

void store_write(struct store *store, struct store_job *job);

/* How many are now writing, each at its own pace. With many, commits wait a little for company. */
void store_expect_writers(struct store *store, size_t count);

/* Sees every write whose done has run. */
void store_read(struct store *store, struct store_job *job);

/* For a read that may scan many rows: it waits apart, so that turns never queue behind it. */
void store_search(struct store *store, struct store_job *job);

/* Runs the loop until the job is done. For start-up and commands. */
[[nodiscard]] struct error *store_write_now(struct store *store, struct arena *arena,
                                            void (*run)(struct transaction *transaction, void *user), void *user);

/* One process tells the others on this store that resources or keys have changed. */
void store_announce_change(struct store *store);
void store_watch_changes(struct store *store, void (*on_change)(void *user), void *user); /* NULL stops it */
