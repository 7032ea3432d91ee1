#include "store/rows/guest_usage.h"

#define COLUMNS "day, address, tokens, bytes, voice_ms, file_bytes"

static void read_rows(struct rows rows, struct guest_usages *found)
{
    while (sql_next(&rows))
        LIST_PUSH(rows.transaction->arena, found->list,
                  (struct guest_usage){.day = row_text(&rows, 0),
                                       .address = row_text(&rows, 1),
                                       .amounts = {row_integer(&rows, 2), row_integer(&rows, 3), row_integer(&rows, 4),
                                                   row_integer(&rows, 5)}});
}

struct guest_usages guest_usage_add(struct transaction *transaction, const struct guest_usages *more)
{
    struct guest_usages sums = {0};
    LIST_EACH (usage, more->list)
        read_rows(SQL_QUERY(transaction,
                            "INSERT INTO guest_usage (workspace, " COLUMNS ") VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) "
                            "ON CONFLICT (workspace, address, day) DO UPDATE SET tokens = guest_usage.tokens + ?4, "
                            "bytes = guest_usage.bytes + ?5, voice_ms = guest_usage.voice_ms + ?6, "
                            "file_bytes = guest_usage.file_bytes + ?7 RETURNING " COLUMNS,
                            sql_text(transaction->workspace), sql_text(usage->day), sql_text(usage->address),
                            sql_integer(usage->amounts[GUEST_TOKENS]), sql_integer(usage->amounts[GUEST_BYTES]),
                            sql_integer(usage->amounts[GUEST_VOICE_MS]), sql_integer(usage->amounts[GUEST_FILE_BYTES])),
                  &sums);
    return sums;
}

struct guest_usages guest_usage_heaviest(struct transaction *transaction, const char *day,
                                         const int64_t limits[GUEST_MEASURE_COUNT], int64_t max_count)
{
#define HEAVIEST(greatest) \
    "SELECT " COLUMNS " FROM guest_usage WHERE workspace = ?1 AND day = ?2 ORDER BY " greatest \
    "(1.0 * tokens / ?3, 1.0 * bytes / ?4, 1.0 * voice_ms / ?5, 1.0 * file_bytes / ?7) DESC, address LIMIT ?6"
    struct guest_usages found = {0};
    read_rows(SQL_QUERY(transaction, SQL_EITHER(transaction, HEAVIEST("MAX"), HEAVIEST("GREATEST")),
                        sql_text(transaction->workspace), sql_text(day), sql_integer(limits[GUEST_TOKENS]),
                        sql_integer(limits[GUEST_BYTES]), sql_integer(limits[GUEST_VOICE_MS]), sql_integer(max_count),
                        sql_integer(limits[GUEST_FILE_BYTES])),
              &found);
    return found;
}

struct guest_usages guest_usage_days(struct transaction *transaction, int64_t max_count)
{
    struct guest_usages found = {0};
    read_rows(SQL_QUERY(transaction,
                        "SELECT " COLUMNS " FROM guest_usage WHERE workspace = ?1 AND address = '' "
                        "ORDER BY day DESC LIMIT ?2",
                        sql_text(transaction->workspace), sql_integer(max_count)),
              &found);
    return found;
}

void guest_usage_forget_addresses(struct transaction *transaction, const char *before_day)
{
    SQL_SEND(transaction, "DELETE FROM guest_usage WHERE workspace = ?1 AND address <> '' AND day < ?2",
             sql_text(transaction->workspace), sql_text(before_day));
}
