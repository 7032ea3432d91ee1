#include "project/reseal.h"

#include "project/folder.h"
#include "project/secrets.h"
#include "store/rows/grant_rows.h"
#include "store/rows/resources.h"

static size_t reseal_version(struct transaction *transaction, const struct succession *vaults,
                             const struct resource_row *version)
{
    struct arena *arena = transaction->arena;
    struct resource_rows found = resources_versions(transaction, version->type, version->name, version->version, 1);
    json *config = found.list.count ? json_parse_or_null(arena, found.list.items->config) : NULL;
    size_t count = secrets_reseal(arena, vaults, config);
    if (count)
        SQL_RUN(transaction,
                "UPDATE resource_versions SET config = ?5 WHERE workspace = ?1 AND type = ?2 AND name = ?3 "
                "AND version = ?4",
                sql_text(transaction->workspace), sql_text(version->type), sql_text(version->name),
                sql_integer(version->version), sql_slice(json_print(arena, config)));
    return count;
}

/* Old versions too, since each can be restored. There may be many large ones, so one is in memory at a time. */
static size_t reseal_resources(struct transaction *transaction, const struct succession *vaults)
{
    struct resource_rows versions = {0};
    struct rows rows = SQL_QUERY(
        transaction, "SELECT type, name, version FROM resource_versions WHERE workspace = ?1 AND config LIKE ?2",
        sql_text(transaction->workspace), sql_text("%\"sealed\"%"));
    while (sql_next(&rows))
        LIST_PUSH(transaction->arena, versions.list,
                  (struct resource_row){row_text(&rows, 0), row_text(&rows, 1), .version = row_integer(&rows, 2)});
    size_t count = 0;
    LIST_EACH (version, versions.list) {
        struct transaction part = *transaction;
        part.arena = arena_new();
        count += reseal_version(&part, vaults, version);
        transaction_fail(transaction, error_copy(transaction->arena, part.error));
        arena_free(part.arena);
    }
    return count;
}

static size_t reseal_grants(struct transaction *transaction, const struct succession *vaults)
{
    struct arena *arena = transaction->arena;
    struct sql_value workspace = sql_text(transaction->workspace);
    LIST(struct grant_row) grants = {0};
    struct rows rows =
        SQL_QUERY(transaction, "SELECT tool, customer_id, binding, sealed FROM grants WHERE workspace = ?1", workspace);
    while (sql_next(&rows)) {
        struct grant_row grant = {row_text(&rows, 0), row_text(&rows, 1), row_text(&rows, 2)};
        if ((grant.sealed = vault_reseal(arena, vaults, grant_row_key(arena, &grant), row_text(&rows, 3))))
            LIST_PUSH(arena, grants, grant);
    }
    LIST_EACH (grant, grants)
        SQL_RUN(transaction,
                "UPDATE grants SET sealed = ?5 WHERE workspace = ?1 AND tool = ?2 AND customer_id = ?3 "
                "AND binding = ?4",
                workspace, sql_text(grant->tool), sql_text(grant->customer_id), sql_text(grant->binding),
                sql_text(grant->sealed));
    return grants.count;
}

size_t reseal_workspace(struct transaction *transaction, const struct succession *vaults)
{
    folder_refresh_fingerprints(transaction, vaults->to);
    return reseal_resources(transaction, vaults) + reseal_grants(transaction, vaults);
}
