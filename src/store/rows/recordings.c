#include "store/rows/recordings.h"

#include <sys/param.h>

void recordings_append(struct transaction *transaction, const struct recording_part *part)
{
    /* An erasure on another node then either waits for this part, or has left no conversation to add it to. */
    SQL_RUN(transaction, "SELECT 1 FROM conversations WHERE workspace = ?1 AND id = ?2 FOR UPDATE",
            sql_text(transaction->workspace), sql_text(part->conversation));
    SQL_RUN(transaction,
            "INSERT INTO recordings (workspace, conversation, end_byte, sample_rate, audio) "
            "SELECT workspace, id, ?3 + COALESCE((SELECT MAX(end_byte) FROM recordings WHERE conversation = ?2), 0), "
            "?4, ?5 FROM conversations WHERE workspace = ?1 AND id = ?2",
            sql_text(transaction->workspace), sql_text(part->conversation), sql_integer((int64_t)part->audio.length),
            sql_integer(part->sample_rate), sql_blob(part->audio));
}

struct recording_size recordings_measure(struct transaction *transaction, const char *conversation)
{
    struct rows rows = SQL_QUERY(transaction,
                                 "SELECT sample_rate, end_byte FROM recordings WHERE workspace = ?1 AND "
                                 "conversation = ?2 ORDER BY end_byte DESC LIMIT 1",
                                 sql_text(transaction->workspace), sql_text(conversation));
    struct recording_size size = {0};
    while (sql_next(&rows))
        size = (struct recording_size){row_integer(&rows, 0), row_integer(&rows, 1)};
    if (!size.bytes)
        transaction_fail(transaction,
                         error_new(transaction->arena, ERROR_NOT_FOUND, "there is no recording of this conversation"));
    return size;
}

void recordings_read(struct transaction *transaction, const char *conversation, size_t from, size_t until,
                     struct buffer *out)
{
    while (from < until && !transaction->error) {
        struct rows rows =
            SQL_QUERY(transaction,
                      "SELECT end_byte, audio FROM recordings WHERE workspace = ?1 AND "
                      "conversation = ?2 AND end_byte > ?3 ORDER BY end_byte LIMIT 1",
                      sql_text(transaction->workspace), sql_text(conversation), sql_integer((int64_t)from));
        if (!sql_next(&rows)) {
            transaction_fail(transaction, error_new(transaction->arena, ERROR_NOT_FOUND, "the recording was erased"));
            return;
        }
        size_t end = row_integer(&rows, 0);
        struct slice audio = row_slice(&rows, 1);
        sql_close(&rows);
        buffer_add(out, (struct slice){audio.data + audio.length - (end - from), MIN(end, until) - from});
        from = end;
    }
}
