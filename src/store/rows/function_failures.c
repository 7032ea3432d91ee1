#include "store/rows/function_failures.h"

void function_failures_read(struct transaction *transaction, const char *subject, int64_t now,
                            struct failure_counts *counts)
{
    struct rows rows = SQL_QUERY(transaction,
                                 "SELECT function_name, failures, expires_at FROM function_failures "
                                 "WHERE workspace = ?1 AND subject = ?2 AND expires_at > ?3",
                                 sql_text(transaction->workspace), sql_text(subject), sql_integer(now));
    while (sql_next(&rows))
        LIST_PUSH(transaction->arena, counts->list,
                  (struct failure_count){.subject = subject,
                                         .function_name = row_text(&rows, 0),
                                         .failures = row_integer(&rows, 1),
                                         .expires_at = row_integer(&rows, 2)});
}

void function_failures_add(struct transaction *transaction, const struct failure_count *change)
{
    SQL_SEND(transaction,
             "INSERT INTO function_failures (workspace, subject, function_name, failures, expires_at) "
             "VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (workspace, subject, function_name) DO UPDATE SET "
             "failures = function_failures.failures + ?4",
             sql_text(transaction->workspace), sql_text(change->subject), sql_text(change->function_name),
             sql_integer(change->failures), sql_integer(change->expires_at));
}

void function_failures_forget_expired(struct transaction *transaction, int64_t now)
{
    SQL_SEND(transaction, "DELETE FROM function_failures WHERE workspace = ?1 AND (expires_at <= ?2 OR failures <= 0)",
             sql_text(transaction->workspace), sql_integer(now));
}
