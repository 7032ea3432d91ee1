#include "store/rows/audit.h"

#include "base/clock.h"

void audit_add(struct transaction *transaction, const struct actor *actor, const char *action, const char *target,
               const json *details)
{
    SQL_RUN(
        transaction,
        "INSERT INTO audit_entries (workspace, seq, created_at, actor_type, actor, address, action, target, details) "
        "VALUES (?1, (SELECT COALESCE(MAX(seq), 0) + 1 FROM audit_entries WHERE workspace = ?1), "
        "?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        sql_text(transaction->workspace), sql_integer(clock_now_ms()), sql_text(actor->type), sql_text(actor->name),
        sql_text(actor->address), sql_text(action), sql_text(target),
        sql_slice(details ? json_print(transaction->arena, details) : (struct slice){0}));
}

static json *describe(struct arena *arena, const struct rows *rows)
{
    json *entry = json_new_object(arena);
    json_set_integer(arena, entry, "seq", row_integer(rows, 0));
    json_set_text(arena, entry, "at", clock_format_utc(arena, row_integer(rows, 1)));
    json_set_text(arena, entry, "actor_type", row_text(rows, 2));
    json_set_text(arena, entry, "actor", row_text(rows, 3));
    json_set_text(arena, entry, "address", row_text(rows, 4));
    json_set_text(arena, entry, "action", row_text(rows, 5));
    json_set_text(arena, entry, "target", row_text(rows, 6));
    json_set(arena, entry, "details", json_parse_or_null(arena, row_slice(rows, 7)));
    return entry;
}

#define HOLDS_TEXT(column) "replace(lower(" column "), lower(?7), '') <> lower(" column ")"
#define KEYS_NAMED_SO \
    "SELECT substr(target, 6) FROM audit_entries WHERE workspace = ?1 AND action = 'key.created' AND " HOLDS_TEXT( \
        "details")
#define MATCHES_TEXT \
    "(?7 = '' OR " HOLDS_TEXT("actor || ' ' || target || ' ' || COALESCE(details, '')") " OR actor IN (" KEYS_NAMED_SO \
                                                                                        "))"

json *audit_page(struct transaction *transaction, const struct audit_filter *filter)
{
    struct arena *arena = transaction->arena;
    json *page = json_new_object(arena), *entries = json_set_array(arena, page, "entries");
    struct rows rows = SQL_QUERY(
        transaction,
        "SELECT seq, created_at, actor_type, actor, address, action, target, details FROM audit_entries "
        "WHERE workspace = ?1 AND seq < ?2 AND actor = COALESCE(?3, actor) AND substr(action, 1, length(?4)) = ?4 "
        "AND substr(target, 1, length(?5)) = ?5 AND " MATCHES_TEXT " ORDER BY seq DESC LIMIT ?6",
        sql_text(transaction->workspace), sql_integer(filter->before_seq), sql_text(filter->actor),
        sql_text(filter->action ? filter->action : ""), sql_text(filter->target ? filter->target : ""),
        sql_integer((int64_t)filter->max_count + 1), sql_text(filter->text ? filter->text : ""));
    for (const json *last = NULL; sql_next(&rows);) {
        if (json_count(entries) < filter->max_count)
            last = json_push(arena, entries, describe(arena, &rows));
        else
            json_set(arena, page, "next", json_get(last, "seq"));
    }
    return page;
}
