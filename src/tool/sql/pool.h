/* A database's connections and their threads, as the loop sees them. Each tool has its own, so none waits for another.
 */
#pragma once
#include "tool/shares.h"
#include "tool/sql/session.h"

struct sql_pool;

/* Zero it, set the fields above the line, and put it and all that it points to in its arena. */
struct sql_job {
    struct arena *arena;
    const struct sql_query *query; /* may be NULL */
    const json *values;
    struct error *(*run)(struct sql_job *job, struct sql_session *session); /* on a worker; may run again */
    /* On the loop, unless the job is cancelled. From then on the arena is the owner's again. */
    void (*done)(struct sql_job *job, struct error *error);
    void *user;
    struct share share; /* set its caller */

    const json *result; /* for run to set */
    struct sql_slot *slot;
};

/* The pool and the database live in the arena. Opens nothing, and is safe on any thread. */
struct sql_pool *sql_pool_new_take(struct arena *arena, const struct sql_database *database, unsigned max_connections);

/* Every job must be done or cancelled. Does not wait for the cancelled ones to wind down. */
void sql_pool_free(struct sql_pool *pool);

/* False, and nothing happens, when too many jobs wait already. */
[[nodiscard]] bool sql_pool_submit(struct sql_pool *pool, struct loop *loop, struct sql_job *job);

/* Stops the job, on the server too. The pool frees its arena. */
void sql_pool_cancel(struct sql_pool *pool, struct sql_job *job);
