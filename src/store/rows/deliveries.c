#include "store/rows/deliveries.h"

#include <sys/param.h>

void deliveries_add(struct transaction *transaction, const struct delivery_row *row)
{
    SQL_SEND(transaction,
             "INSERT INTO deliveries (workspace, id, conversation, hook, event, status, attempts, created_at, due_at, "
             "gives_up_at, body, caller) VALUES (?1, ?2, ?3, ?4, ?5, 'pending', 0, ?6, ?6, ?7, ?8, ?9)",
             sql_text(transaction->workspace), sql_text(row->id), sql_text(row->conversation), sql_text(row->hook),
             sql_text(row->event), sql_integer(row->created_at), sql_integer(row->created_at + DELIVERY_PATIENCE_MS),
             sql_slice(row->body), sql_slice(row->caller));
}

#define COLUMNS "SELECT id, conversation, hook, event, status, error, attempts, created_at, due_at, gives_up_at, "
#define PENDING "FROM deliveries WHERE workspace = ?1 AND status = 'pending' "

static void read_deliveries(struct rows rows, struct delivery_rows *found)
{
    while (sql_next(&rows))
        LIST_PUSH(rows.transaction->arena, found->list,
                  (struct delivery_row){row_text(&rows, 0), row_text(&rows, 1), row_text(&rows, 2), row_text(&rows, 3),
                                        row_text(&rows, 4), row_text(&rows, 5), row_integer(&rows, 6),
                                        row_integer(&rows, 7), row_integer(&rows, 8), row_integer(&rows, 9),
                                        row_slice(&rows, 10), row_slice(&rows, 11)});
}

/* Steps through the index, so that a long queue costs no more than a short one. */
static const char *next_hook(struct transaction *transaction, const char *after, int64_t *due_at, int64_t *running)
{
    const char *hook = NULL;
    struct rows rows =
        SQL_QUERY(transaction,
                  "SELECT hook, due_at, (SELECT COUNT(*) FROM deliveries AS other WHERE workspace = ?1 AND "
                  "status = 'running' AND node = ?3 AND other.hook = deliveries.hook) " PENDING
                  "AND hook > ?2 ORDER BY hook, due_at LIMIT 1",
                  sql_text(transaction->workspace), sql_text(after), sql_text(transaction->node));
    while (sql_next(&rows)) {
        hook = row_text(&rows, 0);
        *due_at = row_integer(&rows, 1);
        *running = row_integer(&rows, 2);
    }
    return hook;
}

struct delivery_claim deliveries_claim(struct transaction *transaction, int64_t now, int64_t running_per_hook)
{
    struct delivery_claim claim = {.next_due_at = INT64_MAX};
    struct sql_value workspace = sql_text(transaction->workspace);
    int64_t due_at = 0, running = 0;
    for (const char *hook = ""; (hook = next_hook(transaction, hook, &due_at, &running));)
        if (running < running_per_hook && due_at <= now)
            read_deliveries(
                SQL_QUERY(transaction,
                          COLUMNS "body, caller " PENDING
                                  "AND hook = ?2 AND due_at <= ?3 ORDER BY due_at LIMIT ?4 FOR UPDATE SKIP LOCKED",
                          workspace, sql_text(hook), sql_integer(now), sql_integer(running_per_hook - running)),
                &claim.rows);
    LIST_EACH (row, claim.rows.list)
        SQL_SEND(transaction,
                 "UPDATE deliveries SET status = 'running', attempts = ?3, node = ?4 WHERE workspace = ?1 AND id = ?2",
                 workspace, sql_text(row->id), sql_integer(++row->attempts), sql_text(transaction->node));
    for (const char *hook = ""; (hook = next_hook(transaction, hook, &due_at, &running));)
        if (running < running_per_hook)
            claim.next_due_at = MIN(claim.next_due_at, due_at);
    return claim;
}

void deliveries_record(struct transaction *transaction, const struct delivery_row *row)
{
    SQL_SEND(
        transaction,
        "UPDATE deliveries SET status = ?3, error = ?4, due_at = ?5 WHERE workspace = ?1 AND id = ?2 AND attempts = ?6",
        sql_text(transaction->workspace), sql_text(row->id), sql_text(row->status), sql_text(row->error),
        sql_integer(row->due_at), sql_integer(row->attempts));
}

void deliveries_settle_running(struct transaction *transaction, const char *own_ids)
{
    SQL_SEND(transaction,
             "UPDATE deliveries SET status = 'pending' WHERE workspace = ?1 AND status = 'running' "
             "AND node = ?2 AND replace(?3, id, '') = ?3",
             sql_text(transaction->workspace), sql_text(transaction->node), sql_text(own_ids));
    SQL_SEND(transaction,
             "UPDATE deliveries SET status = CASE WHEN caller = '' THEN 'pending' ELSE 'unknown' END, "
             "error = 'the server stopped during the attempt' WHERE workspace = ?1 AND status = 'running' "
             "AND " SQL_NODE_IS_GONE("deliveries.node"),
             sql_text(transaction->workspace));
}

void deliveries_prune(struct transaction *transaction, int64_t before)
{
    SQL_SEND(transaction,
             "DELETE FROM deliveries WHERE created_at < ?2 AND id IN "
             "(SELECT id FROM deliveries WHERE workspace = ?1 AND status = 'delivered' ORDER BY id LIMIT 32)",
             sql_text(transaction->workspace), sql_integer(before));
}

struct delivery_rows deliveries_list(struct transaction *transaction, const struct delivery_filter *filter)
{
    /* The narrowest filter is a statement of its own, so that it uses its index. */
#define LIST_DELIVERIES(condition) \
    COLUMNS "'', '' FROM deliveries WHERE workspace = ?1 AND id < ?2 AND hook = COALESCE(?3, hook) AND " \
            "status = COALESCE(?4, status) AND " condition " ORDER BY id DESC LIMIT ?6"
    const char *narrowest = filter->id ? filter->id : filter->conversation ? filter->conversation : filter->status;
    const char *sql = filter->id             ? LIST_DELIVERIES("id = ?5")
                      : filter->conversation ? LIST_DELIVERIES("conversation = ?5")
                      : filter->status       ? LIST_DELIVERIES("status = ?5")
                                             : LIST_DELIVERIES("?5 = ''");
    struct delivery_rows found = {0};
    read_deliveries(SQL_QUERY(transaction, sql, sql_text(transaction->workspace),
                              sql_text(filter->before_id ? filter->before_id : "z"), sql_text(filter->hook),
                              sql_text(filter->status), sql_slice(slice_of(narrowest)), sql_integer(filter->max_count)),
                    &found);
    return found;
}

bool deliveries_reset(struct transaction *transaction, const char *id, const char *status, int64_t now)
{
    return SQL_RUN(transaction,
                   "UPDATE deliveries SET status = ?3, due_at = ?4, gives_up_at = ?5 "
                   "WHERE workspace = ?1 AND id = ?2 AND status <> 'running'",
                   sql_text(transaction->workspace), sql_text(id), sql_text(status), sql_integer(now),
                   sql_integer(now + DELIVERY_PATIENCE_MS));
}
