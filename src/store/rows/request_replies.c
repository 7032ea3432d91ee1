#include "store/rows/request_replies.h"

#include "base/clock.h"

void request_replies_prune(struct transaction *transaction)
{
    SQL_SEND(transaction, "DELETE FROM request_replies WHERE workspace = ?1 AND created_at < ?2",
             sql_text(transaction->workspace), sql_integer(clock_now_ms() - HOUR_MS));
}

struct request_reply_row *request_replies_claim(struct transaction *transaction, const char *id, const char *request)
{
    request_replies_prune(transaction);
    struct request_reply_row *earlier = NULL;
    struct rows rows = SQL_QUERY(transaction,
                                 "SELECT request, reply, CASE WHEN " SQL_NODE_IS_GONE(
                                     "node") " THEN 1 ELSE 0 END "
                                             "FROM request_replies WHERE workspace = ?1 AND id = ?2",
                                 sql_text(transaction->workspace), sql_text(id));
    while (sql_next(&rows)) {
        earlier = ARENA_NEW(transaction->arena, struct request_reply_row);
        *earlier = (struct request_reply_row){.id = id,
                                              .request = row_text(&rows, 0),
                                              .reply = row_text(&rows, 1),
                                              .is_node_gone = row_integer(&rows, 2)};
    }
    if (!earlier)
        SQL_SEND(transaction,
                 "INSERT INTO request_replies (workspace, id, request, node, created_at) VALUES (?1, ?2, ?3, ?4, ?5)",
                 sql_text(transaction->workspace), sql_text(id), sql_text(request), sql_text(transaction->node),
                 sql_integer(clock_now_ms()));
    return earlier;
}

void request_replies_settle(struct transaction *transaction, const char *id, const char *reply)
{
    struct sql_value workspace = sql_text(transaction->workspace);
    if (reply)
        SQL_SEND(transaction, "UPDATE request_replies SET reply = ?3 WHERE workspace = ?1 AND id = ?2", workspace,
                 sql_text(id), sql_text(reply));
    else
        SQL_SEND(transaction, "DELETE FROM request_replies WHERE workspace = ?1 AND id = ?2", workspace, sql_text(id));
}
