/* What the handles of one store share. Private to this folder. */
#pragma once
#include "store/drivers/database.h"
#include "store/room.h"

#include <pthread.h>
#include <stdatomic.h>

struct engine {
    struct arena *arena;
    struct loop *loop;
    const struct database_driver *driver;
    struct database_address address;
    int64_t lease_ms;

    struct workers *writer, *readers, *searchers;
    struct database *writer_database;
    size_t expected_writers;              /* of all workspaces */
    _Atomic int64_t unreachable_since_ms; /* 0 while the database answers */
    const char *_Atomic key_check;        /* of the master key that this process holds, once it has one */
    atomic_bool has_old_key;
    atomic_bool has_lost_commit; /* which may have been kept, with news that this process has not heard */

    /* What finished reads hold until the loop comes for them. */
    struct {
        pthread_mutex_t lock;
        pthread_cond_t has_shrunk;
        size_t bytes;
    } backlog;

    struct store *root;
    TAILQ_HEAD(, subscription) subscriptions;
    struct node *node;               /* for a server on PostgreSQL */
    struct folder_lock *folder_lock; /* for SQLite on disk */

    struct reserve *reserve;       /* likewise */
    _Atomic int64_t refused_at_ms; /* when a write last failed for want of room */
    enum store_room room;          /* as last told */
    bool is_server;
};

struct store {
    struct arena *arena;
    struct engine *engine;
    const char *workspace, *folder;
    size_t job_count, expected_writers;
    bool is_idle;

    struct subscription changes;
    void (*on_change)(void *user);
    void *watcher_user;
};

const char *workspace_folder(struct arena *arena, const char *store_folder, const char *workspace);

/* The path of SQLite's file in a store's folder, and the making of both. */
const char *sqlite_path(struct arena *arena, const char *folder);
[[nodiscard]] struct error *sqlite_make_file(struct arena *arena, const struct store_options *options);

void engine_start_threads(struct engine *engine);
void engine_stop_threads(struct engine *engine);

/* Gives a notice to this process's subscribers. A NULL workspace or topic stands for all. */
void engine_deliver(struct engine *engine, const struct notice *notice);

/* Fails the transaction if the store has been given another master key since this process opened it. */
void master_key_require(struct engine *engine, struct transaction *transaction);

/* Takes a lease and keeps it, ends those that others have let run out, and hears what they publish. */
[[nodiscard]] struct error *node_join(struct arena *arena, struct engine *engine);
void node_leave(struct node *node); /* accepts NULL */

/* Makes SQLite's folder. A server locks it, and hears when a command has published something there. */
[[nodiscard]] struct error *folder_lock_open(struct arena *arena, struct engine *engine,
                                             const struct store_options *options);
bool folder_lock_is_held(struct arena *arena, const char *folder); /* by a server */
void folder_lock_signal(struct folder_lock *lock);                 /* these accept NULL */
void folder_lock_close(struct folder_lock *lock);

/* Before SQLite's file is opened. */
void room_open(struct engine *engine, const char *folder);

/* After a write has met a full disk. True if there is more room now, so that it is worth running again. */
bool room_make(struct engine *engine);

/* For SQLite. */
void room_note_commit(struct engine *engine, struct database *database, bool has_erased);
