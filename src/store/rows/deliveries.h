/* The outbox's rows. A status is pending, running, delivered, failed or unknown. */
#pragma once
#include "base/clock.h"
#include "store/sql.h"

enum { DELIVERY_PATIENCE_MS = 3 * DAY_MS };

struct delivery_row {
    const char *id, *conversation, *hook, *event, *status, *error;
    int64_t attempts, created_at, due_at, gives_up_at;
    struct slice body;
    struct slice caller; /* empty for a webhook */
};

struct delivery_rows {
    LIST(struct delivery_row) list;
};

/* It is pending, and due when it was created. */
void deliveries_add(struct transaction *transaction, const struct delivery_row *row);

struct delivery_claim {
    struct delivery_rows rows;
    int64_t next_due_at; /* among the hooks that have room for more; INT64_MAX where there is none */
};

/* Marks those that are due as running, and counts the attempt, until each hook has this many on this node. */
struct delivery_claim deliveries_claim(struct transaction *transaction, int64_t now, int64_t running_per_hook);

/* Stores the status, error and due_at of one that was claimed, unless a later attempt has begun. */
void deliveries_record(struct transaction *transaction, const struct delivery_row *row);

/*
 * Of a node that has gone, a webhook is sent again, and a function's call has an unknown outcome. Those of this node
 * that own_ids does not contain were claimed by a commit whose answer was lost, and never began.
 */
void deliveries_settle_running(struct transaction *transaction, const char *own_ids);

/* Deletes a few of those that were delivered, if they were created before this time. */
void deliveries_prune(struct transaction *transaction, int64_t before);

struct delivery_filter {
    const char *id, *before_id, *conversation, *hook, *status; /* each may be NULL */
    int64_t max_count;
};

/* Newest first, without body and caller. */
struct delivery_rows deliveries_list(struct transaction *transaction, const struct delivery_filter *filter);

/* Gives one that is not running this status, and three days from now. Returns whether there was such a one. */
bool deliveries_reset(struct transaction *transaction, const char *id, const char *status, int64_t now);
