#include "store/rows/user_rows.h"

#include <sys/param.h>

struct user_rows user_rows_list(struct transaction *transaction)
{
    struct user_rows found = {0};
    struct sql_value workspace = sql_text(transaction->workspace);
    struct rows rows =
        SQL_QUERY(transaction,
                  "SELECT id, login, name, role, password_hash, created_at FROM users WHERE workspace = ?1", workspace);
    while (sql_next(&rows))
        LIST_PUSH(transaction->arena, found.list,
                  (struct user_row){row_text(&rows, 0), row_text(&rows, 1), row_text(&rows, 2), row_text(&rows, 3),
                                    row_text(&rows, 4), row_integer(&rows, 5)});
    rows = SQL_QUERY(transaction, "SELECT id FROM ended_sessions WHERE workspace = ?1", workspace);
    while (sql_next(&rows))
        LIST_PUSH(transaction->arena, found.ended_sessions, row_text(&rows, 0));
    return found;
}

void user_rows_put(struct transaction *transaction, const struct user_row *row)
{
    SQL_RUN(transaction,
            "INSERT INTO users (workspace, id, login, name, role, password_hash, created_at) "
            "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (workspace, id) "
            "DO UPDATE SET name = excluded.name, role = excluded.role, password_hash = excluded.password_hash",
            sql_text(transaction->workspace), sql_text(row->id), sql_text(row->login), sql_text(row->name),
            sql_text(row->role), sql_text(row->password_hash), sql_integer(row->created_at));
}

void user_rows_remove(struct transaction *transaction, const char *id)
{
    SQL_RUN(transaction, "DELETE FROM users WHERE workspace = ?1 AND id = ?2", sql_text(transaction->workspace),
            sql_text(id));
}

void user_rows_end_session(struct transaction *transaction, const char *id, int64_t expires_at, int64_t now_ms)
{
    struct sql_value workspace = sql_text(transaction->workspace);
    SQL_RUN(transaction, "DELETE FROM ended_sessions WHERE workspace = ?1 AND expires_at < ?2", workspace,
            sql_integer(now_ms));
    SQL_RUN(transaction,
            "INSERT INTO ended_sessions (workspace, id, expires_at) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
            workspace, sql_text(id), sql_integer(expires_at));
}

static int64_t wait_ms_for(struct transaction *transaction, const struct attempt_limit *limit, int64_t now_ms)
{
    int64_t wait_ms = 0;
    struct rows rows =
        SQL_QUERY(transaction, "SELECT forgotten_at FROM password_attempts WHERE workspace = ?1 AND subject = ?2",
                  sql_text(transaction->workspace), sql_text(limit->subject));
    while (sql_next(&rows))
        wait_ms = row_integer(&rows, 0) - now_ms - ((limit->burst - 1) * limit->interval_ms);
    return wait_ms;
}

int64_t password_attempt_take(struct transaction *transaction, const struct attempt_limit *limits, size_t count,
                              int64_t now_ms)
{
    struct sql_value workspace = sql_text(transaction->workspace);
    SQL_RUN(transaction, "DELETE FROM password_attempts WHERE workspace = ?1 AND forgotten_at < ?2", workspace,
            sql_integer(now_ms));
    int64_t longest_ms = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t wait_ms = wait_ms_for(transaction, &limits[i], now_ms);
        longest_ms = MAX(longest_ms, wait_ms);
    }
    for (size_t i = 0; i < count && !longest_ms; i++)
        SQL_RUN(transaction,
                "INSERT INTO password_attempts (workspace, subject, forgotten_at) VALUES (?1, ?2, ?3) "
                "ON CONFLICT (workspace, subject) DO UPDATE SET forgotten_at = password_attempts.forgotten_at + ?4",
                workspace, sql_text(limits[i].subject), sql_integer(now_ms + limits[i].interval_ms),
                sql_integer(limits[i].interval_ms));
    return longest_ms;
}

void password_attempt_give_back(struct transaction *transaction, const struct attempt_limit *limit)
{
    SQL_RUN(transaction,
            "UPDATE password_attempts SET forgotten_at = forgotten_at - ?3 WHERE workspace = ?1 AND subject = ?2",
            sql_text(transaction->workspace), sql_text(limit->subject), sql_integer(limit->interval_ms));
}

void password_success_note(struct transaction *transaction, const char *subject, int64_t until_ms)
{
    SQL_SEND(transaction,
             "INSERT INTO password_attempts (workspace, subject, forgotten_at) VALUES (?1, 'right ' || ?2, ?3) "
             "ON CONFLICT (workspace, subject) DO UPDATE SET forgotten_at = ?3",
             sql_text(transaction->workspace), sql_text(subject), sql_integer(until_ms));
}

bool password_success_is_noted(struct transaction *transaction, const char *subject, int64_t now_ms)
{
    return sql_single_integer(SQL_QUERY(
        transaction,
        "SELECT 1 FROM password_attempts WHERE workspace = ?1 AND subject = 'right ' || ?2 AND forgotten_at > ?3",
        sql_text(transaction->workspace), sql_text(subject), sql_integer(now_ms)));
}
