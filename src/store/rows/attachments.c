#include "store/rows/attachments.h"

#define ONE_FILE "WHERE workspace = ?1 AND conversation = ?2 AND id = ?3"
#define ROW_VALUES \
    sql_text(transaction->workspace), sql_text(row->conversation), sql_text(row->id), sql_text(row->name), \
        sql_text(row->media_type), sql_blob(row->bytes)

void attachments_add(struct transaction *transaction, const struct attachment_row *row)
{
    SQL_RUN(transaction,
            "INSERT INTO attachments (workspace, conversation, id, name, media_type, content, picture) "
            "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            ROW_VALUES, sql_text(row->picture));
}

static struct attachment_row find(struct transaction *transaction, const char *sql, const char *conversation,
                                  const char *id)
{
    struct attachment_row found = {0};
    struct rows rows =
        SQL_QUERY(transaction, sql, sql_text(transaction->workspace), sql_text(conversation), sql_text(id));
    while (sql_next(&rows))
        found = (struct attachment_row){.conversation = conversation,
                                        .id = id,
                                        .name = row_text(&rows, 0),
                                        .media_type = row_text(&rows, 1),
                                        .bytes = row_slice(&rows, 2)};
    return found;
}

struct attachment_row attachments_get(struct transaction *transaction, const char *conversation, const char *id)
{
    struct attachment_row found =
        find(transaction, "SELECT name, media_type, content FROM attachments " ONE_FILE, conversation, id);
    if (!found.id)
        transaction_fail(transaction,
                         error_new(transaction->arena, ERROR_NOT_FOUND, "the conversation has no attachment %s",
                                   text_excerpt(transaction->arena, slice_of(id), 100)));
    return found;
}

const char *attachments_get_picture(struct transaction *transaction, const char *conversation, const char *id)
{
    struct sql_names found =
        sql_read_names(SQL_QUERY(transaction, "SELECT picture FROM attachments " ONE_FILE,
                                 sql_text(transaction->workspace), sql_text(conversation), sql_text(id)));
    return found.list.count ? found.list.items[0] : NULL;
}

void attachments_erase_conversation(struct transaction *transaction, const char *conversation)
{
    struct sql_value workspace = sql_text(transaction->workspace), id = sql_text(conversation);
    SQL_SEND(transaction, "DELETE FROM attachments WHERE workspace = ?1 AND conversation = ?2", workspace, id);
    SQL_SEND(transaction, "DELETE FROM uploads WHERE workspace = ?1 AND conversation = ?2", workspace, id);
}

void uploads_add(struct transaction *transaction, const struct attachment_row *row, int64_t max_count, int64_t now_ms)
{
    struct sql_value workspace = sql_text(transaction->workspace), conversation = sql_text(row->conversation);
    /* An erasure on another node then either waits for this upload, or has left no conversation to add it to. */
    if (!sql_single_integer(SQL_QUERY(transaction,
                                      "SELECT 1 FROM conversations WHERE workspace = ?1 AND id = ?2 FOR UPDATE",
                                      workspace, conversation)))
        return;
    SQL_RUN(transaction,
            "INSERT INTO uploads (workspace, conversation, id, name, media_type, content, created_at) "
            "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            ROW_VALUES, sql_integer(now_ms));
    SQL_SEND(transaction,
             "DELETE FROM uploads WHERE workspace = ?1 AND conversation = ?2 AND id NOT IN "
             "(SELECT id FROM uploads WHERE conversation = ?2 ORDER BY id DESC LIMIT ?3)",
             workspace, conversation, sql_integer(max_count));
}

struct attachment_row uploads_find(struct transaction *transaction, const char *conversation, const char *id)
{
    return find(transaction, "SELECT name, media_type, content FROM uploads " ONE_FILE, conversation, id);
}

void uploads_remove(struct transaction *transaction, const char *conversation, const char *id)
{
    SQL_SEND(transaction, "DELETE FROM uploads " ONE_FILE, sql_text(transaction->workspace), sql_text(conversation),
             sql_text(id));
}

void uploads_prune(struct transaction *transaction, int64_t created_before)
{
    transaction->erases |= 0 < SQL_RUN(transaction, "DELETE FROM uploads WHERE workspace = ?1 AND created_at < ?2",
                                       sql_text(transaction->workspace), sql_integer(created_before));
}
