#include "store/rows/workspace_rows.h"

#include "store/rows/conversations.h"
#include "store/rows/resources.h"

enum { READ_AT_ONCE = 1000, ERASED_AT_ONCE = 100 };

#define SELECT_WORKSPACES \
    "SELECT id, handle, name, networks, created_at FROM workspaces WHERE id <> '" DEFAULT_WORKSPACE "' "

static struct workspace_rows read_rows(struct rows rows)
{
    struct arena *arena = rows.transaction->arena;
    struct workspace_rows found = {0};
    while (sql_next(&rows))
        LIST_PUSH(arena, found.list,
                  (struct workspace_row){row_text(&rows, 0), row_text(&rows, 1), row_text(&rows, 2),
                                         json_parse_or_null(arena, row_slice(&rows, 3)), row_integer(&rows, 4)});
    return found;
}

struct workspace_rows workspace_rows_list(struct transaction *transaction)
{
    return read_rows(SQL_QUERY(transaction, SELECT_WORKSPACES "ORDER BY handle"));
}

struct workspace_row workspace_rows_find(struct transaction *transaction, const char *handle)
{
    struct workspace_rows found =
        read_rows(SQL_QUERY(transaction, SELECT_WORKSPACES "AND handle = ?1", sql_text(handle)));
    if (found.list.count)
        return found.list.items[0];
    transaction_fail(transaction, error_new(transaction->arena, ERROR_NOT_FOUND, "there is no workspace with this id"));
    return (struct workspace_row){.handle = handle};
}

static const char revision_fact[] = "revision_of_workspaces";

int64_t workspace_rows_revision(struct transaction *transaction)
{
    const char *text = fact_get(transaction, revision_fact);
    int64_t revision = 0;
    return text && text_to_integer(text, &revision) ? revision : 0;
}

void workspace_rows_put(struct transaction *transaction, const struct workspace_row *row)
{
    SQL_RUN(transaction,
            "INSERT INTO workspaces (id, revision, handle, name, networks, created_at) VALUES (?1, 0, ?2, ?3, ?4, ?5) "
            "ON CONFLICT (id) DO UPDATE SET handle = ?2, name = ?3, networks = ?4",
            sql_text(row->id), sql_text(row->handle), sql_text(row->name),
            sql_slice(json_print(transaction->arena, row->networks)), sql_integer(row->created_at));
    fact_set(transaction, revision_fact,
             text_format(transaction->arena, "%lld", (long long)workspace_rows_revision(transaction) + 1));
    sql_publish(transaction, WORKSPACES_TOPIC, "");
}

/* No index leads from a workspace to its conversations, so all are looked through, a few at a time. */
static const char *erase_conversations_after(struct transaction *transaction, const char *after)
{
    struct sql_names own = {0};
    const char *last = NULL;
    struct rows rows =
        SQL_QUERY(transaction, "SELECT id, workspace FROM conversations WHERE id > ?1 ORDER BY id LIMIT ?2",
                  sql_text(after), sql_integer(READ_AT_ONCE));
    while (own.list.count < ERASED_AT_ONCE && sql_next(&rows)) {
        last = row_text(&rows, 0);
        if (text_equal(row_text(&rows, 1), transaction->workspace))
            LIST_PUSH(transaction->arena, own.list, last);
    }
    sql_close(&rows);
    LIST_EACH (id, own.list)
        conversations_erase(transaction, *id);
    return last;
}

const char *workspace_rows_erase_some(struct transaction *transaction, const char *place)
{
    if ((place = erase_conversations_after(transaction, place)))
        return place;
    struct sql_value workspace = sql_text(transaction->workspace);
    struct sql_names tables = sql_tables(transaction);
    LIST_EACH (table, tables.list) {
        struct sql_names columns = sql_columns(transaction, *table);
        /* These two have gone with their conversations, and looking for more would read those of every workspace. */
        if (sql_has_name(columns, "workspace") && !text_equal(*table, "events") && !text_equal(*table, "archive"))
            SQL_RUN(transaction, text_format(transaction->arena, "DELETE FROM %s WHERE workspace = ?1", *table),
                    workspace);
    }
    SQL_RUN(transaction, "UPDATE workspaces SET networks = NULL WHERE id = ?1", workspace);
    transaction->erases = true;
    return NULL;
}

const char *workspace_marked(struct arena *arena, const struct store *store, const char *text)
{
    const char *id = store ? store_workspace(store) : DEFAULT_WORKSPACE;
    return text_equal(id, DEFAULT_WORKSPACE) ? text : text_format(arena, "%s" WORKSPACE_MARK "%s", text, id);
}
