#include "store/rows/grant_rows.h"

char *grant_row_key(struct arena *arena, const struct grant_row *row)
{
    return text_format(arena, "grant/%s/%s/%s", row->tool, row->binding, row->customer_id);
}

void grant_rows_get(struct transaction *transaction, struct grant_row *row)
{
    struct rows rows = SQL_QUERY(
        transaction,
        "SELECT sealed FROM grants WHERE workspace = ?1 AND tool = ?2 AND customer_id = ?3 AND binding = ?4",
        sql_text(transaction->workspace), sql_text(row->tool), sql_text(row->customer_id), sql_text(row->binding));
    row->sealed = NULL;
    while (sql_next(&rows))
        row->sealed = row_text(&rows, 0);
}

void grant_rows_put(struct transaction *transaction, const struct grant_row *row, int64_t now_ms)
{
    struct sql_value workspace = sql_text(transaction->workspace);
    SQL_RUN(transaction, "DELETE FROM grants WHERE workspace = ?1 AND expires_at < ?2", workspace, sql_integer(now_ms));
    SQL_RUN(transaction,
            "INSERT INTO grants (workspace, tool, customer_id, binding, sealed, expires_at) "
            "VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (workspace, tool, customer_id, binding) "
            "DO UPDATE SET sealed = excluded.sealed, expires_at = excluded.expires_at",
            workspace, sql_text(row->tool), sql_text(row->customer_id), sql_text(row->binding), sql_text(row->sealed),
            row->expires_at ? sql_integer(row->expires_at) : sql_text(NULL));
}

void grant_rows_erase(struct transaction *transaction, const char *tool, const char *customer_id)
{
    struct sql_value workspace = sql_text(transaction->workspace);
    if (customer_id)
        SQL_RUN(transaction, "DELETE FROM grants WHERE workspace = ?1 AND tool = ?2 AND customer_id = ?3", workspace,
                sql_text(tool), sql_text(customer_id));
    else
        SQL_RUN(transaction, "DELETE FROM grants WHERE workspace = ?1 AND tool = ?2", workspace, sql_text(tool));
}
