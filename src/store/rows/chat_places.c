#include "store/rows/chat_places.h"

#define SELECT_PLACES "SELECT conversation, seq, history, unseen, is_taken FROM chat_places WHERE workspace = ?1 "

static struct chat_place read_first(struct rows rows, bool *is_only_one)
{
    struct chat_place place = {0};
    if (sql_next(&rows))
        place = (struct chat_place){.conversation = row_text(&rows, 0),
                                    .seq = row_integer(&rows, 1),
                                    .history = row_text(&rows, 2),
                                    .unseen = row_text(&rows, 3),
                                    .is_taken = row_integer(&rows, 4)};
    *is_only_one = place.conversation && !sql_next(&rows);
    sql_close(&rows);
    return place;
}

void chat_places_add(struct transaction *transaction, const struct chat_place *place, int64_t now)
{
    struct sql_value workspace = sql_text(transaction->workspace), conversation = sql_text(place->conversation);
    SQL_SEND(transaction,
             "UPDATE chat_places SET is_taken = 1 WHERE workspace = ?1 AND conversation = ?2 AND is_taken = 0",
             workspace, conversation);
    SQL_SEND(transaction,
             "INSERT INTO chat_places (workspace, conversation, seq, history, tail, unseen, is_taken, created_at) "
             "SELECT workspace, id, ?3, ?4, ?5, ?6, 0, ?7 FROM conversations WHERE workspace = ?1 AND id = ?2",
             workspace, conversation, sql_integer(place->seq), sql_text(place->history), sql_text(place->tail),
             sql_text(place->unseen), sql_integer(now));
}

struct chat_place chat_places_find_open(struct transaction *transaction, const char *history)
{
    return read_first(SQL_QUERY(transaction,
                                SELECT_PLACES "AND history = ?2 AND is_taken = 0 ORDER BY created_at DESC LIMIT 1",
                                sql_text(transaction->workspace), sql_text(history)),
                      &(bool){false});
}

struct chat_place chat_places_find(struct transaction *transaction, const char *history)
{
    return read_first(SQL_QUERY(transaction, SELECT_PLACES "AND history = ?2 ORDER BY created_at DESC LIMIT 1",
                                sql_text(transaction->workspace), sql_text(history)),
                      &(bool){false});
}

int64_t chat_places_last_seq(struct transaction *transaction, const char *conversation)
{
    return sql_single_integer(SQL_QUERY(
        transaction, "SELECT seq FROM chat_places WHERE workspace = ?1 AND conversation = ?2 ORDER BY seq DESC LIMIT 1",
        sql_text(transaction->workspace), sql_text(conversation)));
}

int64_t chat_places_count(struct transaction *transaction, const char *history)
{
    return sql_single_integer(SQL_QUERY(transaction,
                                        "SELECT COUNT(*) FROM (" SELECT_PLACES "AND history = ?2 LIMIT 2) AS found",
                                        sql_text(transaction->workspace), sql_text(history)));
}

bool chat_places_has_rival(struct transaction *transaction, const struct chat_place *place)
{
    /* Two ranges of the index, where <> would read every row of a history as common as "Hi". */
    return sql_single_integer(SQL_QUERY(transaction,
                                        "SELECT 1 WHERE EXISTS (" SELECT_PLACES "AND history = ?2 AND unseen < ?3) "
                                        "OR EXISTS (" SELECT_PLACES "AND history = ?2 AND unseen > ?3)",
                                        sql_text(transaction->workspace), sql_text(place->history),
                                        sql_text(place->unseen)));
}

struct chat_place chat_places_find_by_tail(struct transaction *transaction, const char *tail, bool *is_only_one)
{
    return read_first(SQL_QUERY(transaction, SELECT_PLACES "AND tail = ?2 ORDER BY created_at DESC LIMIT 2",
                                sql_text(transaction->workspace), sql_text(tail)),
                      is_only_one);
}

bool chat_places_take(struct transaction *transaction, const struct chat_place *place)
{
    return SQL_RUN(
        transaction,
        "UPDATE chat_places SET is_taken = 1 WHERE workspace = ?1 AND conversation = ?2 AND seq = ?3 AND is_taken = 0",
        sql_text(transaction->workspace), sql_text(place->conversation), sql_integer(place->seq));
}

void abandoned_requests_add(struct transaction *transaction, const char *conversation, const char *request_key,
                            int64_t now)
{
    SQL_SEND(transaction,
             "INSERT INTO abandoned_requests (workspace, conversation, request_key, created_at) "
             "SELECT workspace, id, ?3, ?4 FROM conversations WHERE workspace = ?1 AND id = ?2 ON CONFLICT DO NOTHING",
             sql_text(transaction->workspace), sql_text(conversation), sql_text(request_key), sql_integer(now));
}

const char *abandoned_requests_find(struct transaction *transaction, const char *request_key, int64_t since)
{
    struct sql_names found = sql_read_names(
        SQL_QUERY(transaction,
                  "SELECT conversation FROM abandoned_requests WHERE workspace = ?1 AND request_key = ?2 "
                  "AND created_at >= ?3 ORDER BY created_at DESC LIMIT 1",
                  sql_text(transaction->workspace), sql_text(request_key), sql_integer(since)));
    return found.list.count ? found.list.items[0] : NULL;
}
