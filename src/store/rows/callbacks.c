#include "store/rows/callbacks.h"

void callbacks_put(struct transaction *transaction, const struct callback_row *row)
{
    SQL_RUN(transaction,
            "INSERT INTO callbacks (workspace, conversation, due_at, details) VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT (conversation) DO UPDATE SET due_at = ?3, details = ?4",
            sql_text(transaction->workspace), sql_text(row->conversation), sql_integer(row->due_at),
            sql_slice(row->details));
}

struct callback_rows callbacks_list(struct transaction *transaction, const struct callback_row *after,
                                    const char *entry_agents, int64_t max_count)
{
    struct rows rows =
        SQL_QUERY(transaction,
                  "SELECT conversation, due_at, details FROM callbacks WHERE workspace = ?1 "
                  "AND (due_at, conversation) > (?2, ?3) AND (?5 = '' OR EXISTS (SELECT 1 FROM conversations WHERE id "
                  "= conversation "
                  "AND replace(?5, ',' || entry_agent || ',', '') <> ?5)) ORDER BY due_at, conversation LIMIT ?4",
                  sql_text(transaction->workspace), sql_integer(after->due_at),
                  sql_slice(slice_of(after->conversation)), sql_integer(max_count), sql_slice(slice_of(entry_agents)));
    struct callback_rows found = {0};
    while (sql_next(&rows))
        LIST_PUSH(transaction->arena, found.list,
                  (struct callback_row){row_text(&rows, 0), row_integer(&rows, 1), row_slice(&rows, 2)});
    return found;
}

bool callbacks_remove(struct transaction *transaction, const char *conversation)
{
    return SQL_RUN(transaction, "DELETE FROM callbacks WHERE workspace = ?1 AND conversation = ?2",
                   sql_text(transaction->workspace), sql_text(conversation));
}
