#include "store/rows/leftovers.h"

#include "base/clock.h"
#include "base/map.h"
#include "store/engine.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DIGEST_DIGITS = 64, GRACE_MS = HOUR_MS };
#define DIGEST_FIELD "\"digest\":\""

/* Files and pinned documents both name their content so. A false find only keeps a file. */
static const struct map *find_digests(struct transaction *transaction, bool is_only_current)
{
    struct map *digests = map_new(transaction->arena);
    struct rows rows =
        SQL_QUERY(transaction,
                  "SELECT config FROM resource_versions WHERE workspace = ?1 AND is_current >= ?2 AND config LIKE ?3",
                  sql_text(transaction->workspace), sql_integer(is_only_current), sql_text("%" DIGEST_FIELD "%"));
    while (sql_next(&rows))
        for (const char *rest = row_text(&rows, 0); (rest = strstr(rest, DIGEST_FIELD));) {
            rest += strlen(DIGEST_FIELD);
            map_put(digests, text_format(transaction->arena, "%.*s", DIGEST_DIGITS, rest), digests);
        }
    return digests;
}

/* The name of a file that is needed starts with one of the digests. */
static int64_t remove_others(struct arena *arena, char *folder, const struct map *digests, int64_t written_before)
{
    int64_t freed = 0;
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F && entry->fts_statp->st_mtime * SECOND_MS < written_before &&
            !map_get(digests, text_format(arena, "%.*s", DIGEST_DIGITS, entry->fts_name)) && !unlink(entry->fts_path))
            freed += entry->fts_statp->st_size;
    if (walk)
        fts_close(walk);
    return freed;
}

struct leftovers leftovers_remove(struct transaction *transaction, const char *folder, int64_t now_ms)
{
    struct arena *arena = transaction->arena;
    struct leftovers found = {0};
    const struct map *named = find_digests(transaction, false), *current = find_digests(transaction, true);
    struct rows rows =
        SQL_QUERY(transaction, "SELECT digest FROM file_parts WHERE workspace = ?1 AND part = 0 AND stored_at < ?2",
                  sql_text(transaction->workspace), sql_integer(now_ms - GRACE_MS));
    while (sql_next(&rows))
        if (!map_get(named, row_text(&rows, 0)))
            LIST_PUSH(arena, found.in_database.list, row_text(&rows, 0));
    /* The folder may be that of an install on SQLite, which has no other copy of its files. */
    bool is_foreign = sql_is_postgres(transaction) && !access(sqlite_path(arena, folder), F_OK);
    if (!transaction->error && !is_foreign)
        found.freed_bytes = remove_others(arena, text_format(arena, "%s/files", folder), named, now_ms - GRACE_MS) +
                            remove_others(arena, text_format(arena, "%s/cache", folder), current, now_ms - GRACE_MS);
    return found;
}

void leftovers_erase(struct transaction *transaction, const struct leftovers *leftovers, int64_t now_ms)
{
    LIST_EACH (digest, leftovers->in_database.list)
        SQL_SEND(transaction, "DELETE FROM file_parts WHERE workspace = ?1 AND digest = ?2 AND stored_at < ?3",
                 sql_text(transaction->workspace), sql_text(*digest), sql_integer(now_ms - GRACE_MS));
}
