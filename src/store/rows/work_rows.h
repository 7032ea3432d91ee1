/* The rows of the work queue: see work/queue.h. */
#pragma once
#include "store/sql.h"

/* Published when an erasure has let an item go ahead. */
#define WORK_UNBLOCKED "work.unblocked"

struct work_row {
    const char *kind, *id;
    const char *lane;         /* each has its own limit, so that a slow one delays no other */
    const char *ordering_key; /* optional: those that share one run one at a time, in the order of their adding */
    const char *conversation; /* optional: it is erased with this */
    bool is_repeatable;       /* after an attempt that its node did not live to finish */
    int64_t attempts, due_at, gives_up_at;
};

struct work_rows {
    LIST(struct work_row) list;
};

/* One that is there already keeps its place, and takes the new times. Wake the queue after the commit. */
void work_rows_add(struct transaction *transaction, const struct work_row *row);

/* It then stays as it is until the commit. */
bool work_rows_is_running(struct transaction *transaction, const char *kind, const char *id);

/* Whatever its state. */
void work_rows_remove(struct transaction *transaction, const char *kind, const char *id);
void work_rows_erase_conversation(struct transaction *transaction, const char *conversation);

/* Takes those that are due for this node, and counts their attempt, until it has this many in each lane. */
struct work_rows work_rows_claim(struct transaction *transaction, const char *kind, int64_t now, int64_t per_lane);

/* Among the lanes that have room for more; INT64_MAX where there is none. */
int64_t work_rows_next_due(struct transaction *transaction, const char *kind, int64_t per_lane);

/* These end a claimed row's attempt: it waits for its due_at, or is over. False if that attempt is no longer running.
 */
bool work_rows_release(struct transaction *transaction, const struct work_row *row);
bool work_rows_finish(struct transaction *transaction, const struct work_row *row);

/* Those that run on this node, and those whose node is gone. */
struct work_rows work_rows_own(struct transaction *transaction, const char *kind);
struct work_rows work_rows_orphaned(struct transaction *transaction, const char *kind);

/* In every workspace, makes orphans of those that are due and not repeatable: another server may have run them. */
void work_rows_doubt_due(struct transaction *transaction, int64_t now);
