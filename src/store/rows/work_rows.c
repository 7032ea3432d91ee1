#include "store/rows/work_rows.h"

#include <sys/param.h>

#define COLUMNS "kind, id, lane, ordering_key, conversation, is_repeatable, attempts, due_at, gives_up_at"
#define OF_KIND " WHERE workspace = ?1 AND kind = ?2 AND "
#define FROM_KIND " FROM work_items" OF_KIND
#define KIND(transaction, kind) sql_text((transaction)->workspace), sql_text(kind)

static struct work_rows read_all(struct rows rows)
{
    struct work_rows found = {0};
    while (sql_next(&rows))
        LIST_PUSH(rows.transaction->arena, found.list,
                  (struct work_row){.kind = row_text(&rows, 0),
                                    .id = row_text(&rows, 1),
                                    .lane = row_text(&rows, 2),
                                    .ordering_key = row_text(&rows, 3),
                                    .conversation = row_text(&rows, 4),
                                    .is_repeatable = row_integer(&rows, 5),
                                    .attempts = row_integer(&rows, 6),
                                    .due_at = row_integer(&rows, 7),
                                    .gives_up_at = row_integer(&rows, 8)});
    return found;
}

/* Or else one node could put an item behind the one that another is removing, and nobody would let it go ahead. */
static void lock_ordering_key(struct transaction *transaction, const struct work_row *row)
{
    if (sql_is_postgres(transaction))
        SQL_SEND(transaction, "SELECT pg_advisory_xact_lock(hashtext(?1 || ?2), hashtext(?3))",
                 KIND(transaction, row->kind), sql_text(row->ordering_key));
}

void work_rows_add(struct transaction *transaction, const struct work_row *row)
{
#define ADD(place, state) \
    "INSERT INTO work_items (workspace, " COLUMNS ", place, state) " \
    "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, " place ", " state ") ON CONFLICT (id, kind, workspace) " \
    "DO UPDATE SET due_at = excluded.due_at, gives_up_at = excluded.gives_up_at"
#define LAST_PLACE "(SELECT MAX(place)" FROM_KIND "ordering_key = ?5)"
    if (row->ordering_key)
        lock_ordering_key(transaction, row);
    SQL_SEND(transaction,
             row->ordering_key ? ADD("COALESCE(" LAST_PLACE " + 1, 0)",
                                     "CASE WHEN " LAST_PLACE " IS NULL THEN 'ready' ELSE 'blocked' END")
                               : ADD("0", "'ready'"),
             KIND(transaction, row->kind), sql_text(row->id), sql_text(row->lane), sql_text(row->ordering_key),
             sql_text(row->conversation), sql_integer(row->is_repeatable), sql_integer(row->attempts),
             sql_integer(row->due_at), sql_integer(row->gives_up_at));
}

bool work_rows_is_running(struct transaction *transaction, const char *kind, const char *id)
{
    return sql_single_integer(
        SQL_QUERY(transaction, "SELECT CASE WHEN state = 'running' THEN 1 ELSE 0 END" FROM_KIND "id = ?3 FOR UPDATE",
                  KIND(transaction, kind), sql_text(id)));
}

/* Returns whether that let one go ahead. */
static bool unblock_after(struct transaction *transaction, const struct work_row *removed)
{
    if (!removed->ordering_key)
        return false;
    lock_ordering_key(transaction, removed);
    return SQL_RUN(transaction,
                   "UPDATE work_items SET state = 'ready'" OF_KIND "state = 'blocked' AND id = "
                   "(SELECT id" FROM_KIND "ordering_key = ?3 ORDER BY place LIMIT 1)",
                   KIND(transaction, removed->kind), sql_text(removed->ordering_key));
}

static void announce_successors(struct transaction *transaction, struct work_rows removed)
{
    LIST_EACH (row, removed.list)
        if (unblock_after(transaction, row))
            sql_publish(transaction, WORK_UNBLOCKED, "");
}

void work_rows_remove(struct transaction *transaction, const char *kind, const char *id)
{
    announce_successors(transaction, read_all(SQL_QUERY(transaction, "DELETE" FROM_KIND "id = ?3 RETURNING " COLUMNS,
                                                        KIND(transaction, kind), sql_text(id))));
}

void work_rows_erase_conversation(struct transaction *transaction, const char *conversation)
{
    announce_successors(
        transaction,
        read_all(SQL_QUERY(transaction,
                           "DELETE FROM work_items WHERE workspace = ?1 AND conversation = ?2 RETURNING " COLUMNS,
                           sql_text(transaction->workspace), sql_text(conversation))));
}

struct lane {
    const char *name;
    int64_t due_at, running_count;
};

/* Steps through the index, so that a long queue costs no more than a short one. */
static bool next_lane(struct transaction *transaction, const char *kind, struct lane *lane)
{
#define FIRST_OF_LANE(condition) \
    "SELECT lane, due_at, (SELECT COUNT(*) FROM work_items AS other" OF_KIND "state = 'running' AND node = ?4 AND " \
    "other.lane = work_items.lane)" FROM_KIND "state = 'ready' AND " condition " ORDER BY lane, due_at LIMIT 1"
    struct rows rows = SQL_QUERY(transaction, lane->name ? FIRST_OF_LANE("lane > ?3") : FIRST_OF_LANE("lane >= ?3"),
                                 KIND(transaction, kind), sql_slice(slice_of(lane->name)), sql_text(transaction->node));
    *lane = (struct lane){0};
    while (sql_next(&rows))
        *lane = (struct lane){row_text(&rows, 0), row_integer(&rows, 1), row_integer(&rows, 2)};
    return lane->name;
}

struct work_rows work_rows_claim(struct transaction *transaction, const char *kind, int64_t now, int64_t per_lane)
{
    struct work_rows claimed = {0};
    for (struct lane lane = {0}; next_lane(transaction, kind, &lane);) {
        if (lane.running_count >= per_lane || lane.due_at > now)
            continue;
        struct work_rows due =
            read_all(SQL_QUERY(transaction,
                               "SELECT " COLUMNS FROM_KIND "state = 'ready' AND lane = ?3 AND due_at <= ?4 "
                               "ORDER BY due_at LIMIT ?5 FOR UPDATE SKIP LOCKED",
                               KIND(transaction, kind), sql_text(lane.name), sql_integer(now),
                               sql_integer(per_lane - lane.running_count)));
        LIST_EACH (row, due.list) {
            SQL_SEND(transaction, "UPDATE work_items SET state = 'running', attempts = ?4, node = ?5" OF_KIND "id = ?3",
                     KIND(transaction, kind), sql_text(row->id), sql_integer(++row->attempts),
                     sql_text(transaction->node));
            LIST_PUSH(transaction->arena, claimed.list, *row);
        }
    }
    return claimed;
}

int64_t work_rows_next_due(struct transaction *transaction, const char *kind, int64_t per_lane)
{
    int64_t earliest = INT64_MAX;
    for (struct lane lane = {0}; next_lane(transaction, kind, &lane);)
        if (lane.running_count < per_lane)
            earliest = MIN(earliest, lane.due_at);
    return earliest;
}

#define IS_THIS_ATTEMPT "id = ?3 AND attempts = ?4 AND state = 'running'"

bool work_rows_release(struct transaction *transaction, const struct work_row *row)
{
    return SQL_RUN(
        transaction, "UPDATE work_items SET state = 'ready', node = NULL, due_at = ?5" OF_KIND IS_THIS_ATTEMPT,
        KIND(transaction, row->kind), sql_text(row->id), sql_integer(row->attempts), sql_integer(row->due_at));
}

bool work_rows_finish(struct transaction *transaction, const struct work_row *row)
{
    bool was_running = SQL_RUN(transaction, "DELETE" FROM_KIND IS_THIS_ATTEMPT, KIND(transaction, row->kind),
                               sql_text(row->id), sql_integer(row->attempts));
    if (was_running)
        unblock_after(transaction, row);
    return was_running;
}

#define SELECT_RUNNING "SELECT " COLUMNS FROM_KIND "state = 'running' AND "

struct work_rows work_rows_own(struct transaction *transaction, const char *kind)
{
    return read_all(
        SQL_QUERY(transaction, SELECT_RUNNING "node = ?3", KIND(transaction, kind), sql_text(transaction->node)));
}

struct work_rows work_rows_orphaned(struct transaction *transaction, const char *kind)
{
    return read_all(
        SQL_QUERY(transaction, SELECT_RUNNING SQL_NODE_IS_GONE("work_items.node"), KIND(transaction, kind)));
}

void work_rows_doubt_due(struct transaction *transaction, int64_t now)
{
    SQL_SEND(transaction,
             "UPDATE work_items SET state = 'running', node = NULL WHERE is_repeatable = 0 AND due_at <= ?1",
             sql_integer(now));
}
