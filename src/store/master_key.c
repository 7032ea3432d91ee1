#include "store/master_key.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/token.h"
#include "store/engine.h"
#include "store/rows/resources.h"

#include <stdio.h>
#include <stdlib.h>

enum { SHORTEST_KEY = 32, MAX_KEY_FILE_BYTES = 4096 };

static const char check_fact[] = "master_key_check", heritage_fact[] = "master_key_heritage";

static struct slice key_from_environment(void)
{
    return slice_of(getenv("BESEDA_MASTER_KEY"));
}

static const char *key_path_of(struct arena *arena, const struct store *store)
{
    return text_format(arena, "%s/master.key", store_folder(store));
}

/* A new key waits here until the store has taken it. */
static const char *next_path_of(struct arena *arena, const char *key_path)
{
    return text_format(arena, "%s.next", key_path);
}

static const char *check_of(struct arena *arena, const struct vault *vault)
{
    return vault_sign(arena, vault, check_fact, slice_of(""));
}

static struct error *check_length(struct arena *arena, struct slice key)
{
    return key.length >= SHORTEST_KEY
               ? NULL
               : error_new(arena, ERROR_INVALID,
                           "it must have at least %d characters, as from \"openssl rand -hex 32\"", SHORTEST_KEY);
}

/* Also mends a rotation that was cut short after its commit. */
static struct error *adopt_next_key(struct arena *arena, const char *key_path, const char *expected_check)
{
    const char *next_path = next_path_of(arena, key_path);
    struct slice key;
    if (file_read(arena, next_path, MAX_KEY_FILE_BYTES, &key) ||
        !text_equal(check_of(arena, vault_new(arena, slice_trim(key), NULL)), expected_check))
        return NULL;
    return rename(next_path, key_path) ? file_error(arena, "write", key_path) : NULL;
}

static struct error *read_key(struct arena *arena, const char *path, const char *expected_check, struct slice *out)
{
    struct error *error = NULL;
    *out = key_from_environment();
    if (!out->length && !(error = adopt_next_key(arena, path, expected_check)))
        error = file_read(arena, path, MAX_KEY_FILE_BYTES, out);
    if (error && error->code == ERROR_NOT_FOUND && !expected_check) {
        *out = slice_of(token_new_secret(arena, ""));
        error = file_write(arena, path, *out);
    }
    *out = slice_trim(*out);
    return error ? error : check_length(arena, *out);
}

struct opening {
    const char *key_path;
    bool accepts_new_key;
    const struct vault *vault;
};

/* In a write transaction, so that two processes starting at once agree on the key. */
static void open_with_check(struct transaction *transaction, void *data)
{
    struct opening *opening = data;
    struct arena *arena = transaction->arena;
    const char *expected = opening->accepts_new_key ? NULL : fact_get(transaction, check_fact);
    struct slice key;
    struct error *error = transaction->error ? transaction->error : read_key(arena, opening->key_path, expected, &key);
    if (!error) {
        opening->vault = vault_new(arena, key, fact_get(transaction, heritage_fact));
        if (!expected)
            fact_set(transaction, check_fact, check_of(arena, opening->vault));
        else if (!text_equal(check_of(arena, opening->vault), expected))
            error = error_new(arena, ERROR_FORBIDDEN, "it is not the one that this store was made with");
    }
    if (error && expected)
        error->message = text_format(arena,
                                     "%s. Set BESEDA_MASTER_KEY or put back %s. If the key is lost, serve once "
                                     "with --new-master-key and enter the secrets again",
                                     error->message, opening->key_path);
    transaction_fail(transaction, error_prefix(arena, error, "the master key"));
}

struct error *master_key_open(struct arena *arena, struct store *store, bool accepts_new_key, const struct vault **out)
{
    if (!store_folder(store)) {
        *out = vault_new_temporary(arena);
        return NULL;
    }
    struct opening opening = {key_path_of(arena, store), accepts_new_key};
    struct error *error = store_write_now(store, arena, open_with_check, &opening);
    if (!error)
        store->engine->key_check = check_of(store->engine->arena, opening.vault);
    *out = opening.vault;
    return error;
}

void master_key_require(struct engine *engine, struct transaction *transaction)
{
    const char *own_check = engine->key_check, *workspace = transaction->workspace;
    if (!own_check)
        return;
    transaction->workspace = DEFAULT_WORKSPACE;
    const char *check = fact_get(transaction, check_fact);
    transaction->workspace = workspace;
    if (transaction->error || !(engine->has_old_key = !text_equal(check, own_check)))
        return;
    transaction_fail(transaction, error_new(transaction->arena, ERROR_UNAVAILABLE,
                                            "the store's master key has changed; start again with the new one"));
}

struct rotating {
    struct rotation *rotation;
    struct succession vaults;
    struct slice next_key;
};

/* Backups were made under the old key, so it is kept. */
static struct error *write_key_files(struct arena *arena, const struct rotating *rotating)
{
    const struct rotation *rotation = rotating->rotation;
    struct slice old_key;
    struct error *error = file_read(arena, rotation->key_path, MAX_KEY_FILE_BYTES, &old_key);
    if (error || (error = file_write(arena, rotation->old_key_path, old_key)))
        return error;
    return file_write(arena, next_path_of(arena, rotation->key_path), rotating->next_key);
}

static void reseal_workspaces(struct transaction *transaction, const struct rotating *rotating)
{
    const char *home = transaction->workspace;
    LIST(const char *) workspaces = {0};
    struct rows rows = SQL_QUERY(transaction, "SELECT id FROM workspaces");
    while (sql_next(&rows))
        LIST_PUSH(transaction->arena, workspaces, row_text(&rows, 0));
    rotating->rotation->secret_count = 0;
    LIST_EACH (workspace, workspaces) {
        transaction->workspace = *workspace;
        rotating->rotation->secret_count += rotating->rotation->reseal(transaction, &rotating->vaults);
    }
    transaction->workspace = home;
}

/* A node with the old key could no longer serve. */
static void rotate(struct transaction *transaction, void *data)
{
    const struct rotating *rotating = data;
    struct arena *arena = transaction->arena;
    if (sql_is_postgres(transaction) &&
        sql_single_integer(
            SQL_QUERY(transaction, "SELECT COUNT(*) FROM nodes WHERE id <> ?1", sql_text(transaction->node))))
        transaction_fail(transaction, error_new(arena, ERROR_CONFLICT, "another server is using this store; stop it"));
    reseal_workspaces(transaction, rotating);
    fact_set(transaction, check_fact, check_of(arena, rotating->vaults.to));
    fact_set(transaction, heritage_fact, vault_bequeath(arena, &rotating->vaults));
    transaction->erases = true;
    if (!transaction->error && rotating->rotation->key_path)
        transaction_fail(transaction, write_key_files(arena, rotating));
}

struct error *master_key_rotate(struct arena *arena, struct store *store, const struct vault *vault,
                                struct rotation *rotation)
{
    struct slice key = slice_trim(slice_of(getenv("BESEDA_NEW_MASTER_KEY")));
    if (!key_from_environment().length) {
        rotation->key_path = key_path_of(arena, store);
        rotation->old_key_path =
            text_format(arena, "%s.until-%s", rotation->key_path, clock_format_utc(arena, clock_now_ms()));
        key = key.length ? key : slice_of(token_new_secret(arena, ""));
    }
    struct rotating rotating = {rotation, {vault, vault_new(arena, key, NULL)}, key};
    const char *check = check_of(arena, rotating.vaults.to);
    struct error *error = text_equal(check, check_of(arena, vault))
                              ? error_new(arena, ERROR_INVALID, "it is the key that the store has already")
                              : check_length(arena, key);
    if (error_prefix(arena, error, "BESEDA_NEW_MASTER_KEY"))
        return error;
    store->engine->key_check = NULL; /* its lease must outlive the change */
    if ((error = store_write_now(store, arena, rotate, &rotating)))
        return error;
    return rotation->key_path ? adopt_next_key(arena, rotation->key_path, check) : NULL;
}
