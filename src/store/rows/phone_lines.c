#include "store/rows/phone_lines.h"

int64_t phone_lines_count(struct transaction *transaction, const char *trunk)
{
    return sql_single_integer(SQL_QUERY(transaction,
                                        "SELECT count(*) FROM phone_lines WHERE workspace = ?1 AND trunk = ?2",
                                        sql_text(transaction->workspace), sql_text(trunk)));
}

int64_t phone_lines_count_queued(struct transaction *transaction, const char *trunk)
{
    return sql_single_integer(
        SQL_QUERY(transaction, "SELECT count(queued_call) FROM phone_lines WHERE workspace = ?1 AND trunk = ?2",
                  sql_text(transaction->workspace), sql_text(trunk)));
}

void phone_lines_add(struct transaction *transaction, const struct line_row *row)
{
    SQL_SEND(transaction,
             "INSERT INTO phone_lines (workspace, id, trunk, node, queued_call) VALUES (?1, ?2, ?3, ?4, ?5)",
             sql_text(transaction->workspace), sql_text(row->id), sql_text(row->trunk), sql_text(transaction->node),
             sql_text(row->call));
}

bool phone_lines_set_conversation(struct transaction *transaction, const struct line_row *row)
{
    return SQL_RUN(transaction, "UPDATE phone_lines SET held_by = ?3 WHERE workspace = ?1 AND id = ?2",
                   sql_text(transaction->workspace), sql_text(row->id), sql_text(row->conversation));
}

bool phone_lines_remove(struct transaction *transaction, const char *id)
{
    return SQL_RUN(transaction, "DELETE FROM phone_lines WHERE workspace = ?1 AND id = ?2",
                   sql_text(transaction->workspace), sql_text(id));
}

struct line_rows phone_lines_orphaned(struct transaction *transaction)
{
    struct rows rows = SQL_QUERY(transaction,
                                 "SELECT id, trunk, queued_call, held_by FROM phone_lines WHERE workspace = ?1 "
                                 "AND " SQL_NODE_IS_GONE("phone_lines.node"),
                                 sql_text(transaction->workspace));
    struct line_rows found = {0};
    while (sql_next(&rows))
        LIST_PUSH(transaction->arena, found.list,
                  (struct line_row){row_text(&rows, 0), row_text(&rows, 1), row_text(&rows, 2), row_text(&rows, 3)});
    return found;
}
