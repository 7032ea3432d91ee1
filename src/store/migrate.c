#include "base/buffer.h"
#include "base/embed.h"
#include "lists.h"
#include "store/drivers/database.h"

#include <string.h>

#define X(name) EMBED(migration_##name, "store/migrations/" #name ".sql");
MIGRATIONS(X)
#undef X

static const struct {
    const char *name, *statements;
} migrations[] = {
#define X(name) {#name, migration_##name},
    MIGRATIONS(X)
#undef X
};

/* Leaves out the lines between the other database's mark, "-- sqlite" or "-- postgres", and the next mark. */
static const char *lines_for(const struct transaction *transaction, const char *script)
{
    struct buffer kept = {.arena = transaction->arena};
    bool is_kept = true;
    for (const char *end; (end = strchr(script, '\n')); script = end + 1) {
        if (text_starts_with(script, "-- sqlite\n") || text_starts_with(script, "-- postgres\n"))
            is_kept = text_starts_with(script, "-- postgres") == sql_is_postgres(transaction);
        is_kept |= text_starts_with(script, "-- both\n");
        if (is_kept)
            buffer_add(&kept, (struct slice){script, end + 1 - script});
    }
    buffer_add_text(&kept, is_kept ? script : "");
    return buffer_text(&kept);
}

bool database_has_store(struct transaction *transaction)
{
    return sql_has_name(sql_tables(transaction), "resource_versions");
}

struct sql_names database_migrations(struct transaction *transaction)
{
    return sql_read_names(SQL_QUERY(transaction, "SELECT name FROM migrations"));
}

static void refuse_unknown(struct transaction *transaction, struct sql_names names)
{
    struct sql_names known = {0};
    for (size_t i = 0; i < COUNT_OF(migrations); i++)
        LIST_PUSH(transaction->arena, known.list, migrations[i].name);
    LIST_EACH (name, names.list)
        if (!sql_has_name(known, *name))
            transaction_fail(transaction, error_new(transaction->arena, ERROR_CONFLICT,
                                                    "a newer Beseda wrote this store (it has the migration %s); "
                                                    "run that version or a later one",
                                                    *name));
}

void database_migrate(struct transaction *transaction, const struct sql_names *only)
{
    const struct database_driver *driver = transaction->database->driver;
    driver->run_script(transaction, "CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)");
    struct sql_names applied = database_migrations(transaction);
    refuse_unknown(transaction, only ? *only : applied);
    for (size_t i = 0; i < COUNT_OF(migrations); i++) {
        if (sql_has_name(applied, migrations[i].name) || (only && !sql_has_name(*only, migrations[i].name)))
            continue;
        driver->run_script(transaction, lines_for(transaction, migrations[i].statements));
        SQL_RUN(transaction, "INSERT INTO migrations (name) VALUES (?1)", sql_text(migrations[i].name));
    }
}
