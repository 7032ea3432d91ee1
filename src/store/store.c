/* Opening a store, its handles and their subscriptions. */
#include "base/clock.h"
#include "base/file.h"
#include "base/token.h"
#include "store/engine.h"

enum { DEFAULT_LEASE_MS = 10 * SECOND_MS };

static struct store *new_handle(struct engine *engine, const char *workspace)
{
    struct arena *arena = arena_new();
    struct store *store = ARENA_NEW(arena, struct store);
    *store = (struct store){arena, engine, text_copy(arena, workspace), .is_idle = true};
    return store;
}

const char *workspace_folder(struct arena *arena, const char *store_folder, const char *workspace)
{
    return !store_folder || text_equal(workspace, DEFAULT_WORKSPACE)
               ? store_folder
               : text_format(arena, "%s/workspaces/%s", store_folder, workspace);
}

struct store *store_in_workspace(struct store *store, const char *workspace)
{
    struct store *handle = new_handle(store->engine, workspace);
    handle->folder = workspace_folder(handle->arena, store->engine->root->folder, workspace);
    return handle;
}

static void prepare_tables(struct transaction *transaction, void *data)
{
    const struct store_options *options = data;
    if (options->must_exist && options->url && !database_has_store(transaction))
        transaction_fail(transaction,
                         error_new(transaction->arena, ERROR_NOT_FOUND, "there is no store in that database"));
    database_migrate(transaction, NULL);
    /* The lock on SQLite's folder is the lease: whoever held one before has gone. */
    if (options->is_exclusive && !options->url) {
        SQL_SEND(transaction, "DELETE FROM nodes");
        SQL_SEND(transaction, "INSERT INTO nodes (id, renewed_at, lease_ms) VALUES (?1, 0, 0)",
                 sql_text(transaction->node));
    }
}

static struct engine *new_engine(struct loop *loop, const struct store_options *options)
{
    struct arena *arena = arena_new();
    struct engine *engine = ARENA_NEW(arena, struct engine);
    const char *location = options->url      ? text_copy(arena, options->url)
                           : options->folder ? sqlite_path(arena, options->folder)
                                             : ":memory:";
    *engine = (struct engine){arena, loop, options->url ? &postgres_store_driver : &sqlite_driver,
                              .address = {location, token_new_id(arena, "n_")},
                              .lease_ms = options->lease_ms ? options->lease_ms : DEFAULT_LEASE_MS};
    TAILQ_INIT(&engine->subscriptions);
    engine->root = new_handle(engine, DEFAULT_WORKSPACE);
    engine->root->folder = text_copy(arena, options->folder);
    engine_start_threads(engine);
    return engine;
}

struct error *store_open(struct arena *arena, struct loop *loop, const struct store_options *options,
                         struct store **out)
{
    struct engine *engine = new_engine(loop, options);
    struct error *error = options->folder && !options->url ? folder_lock_open(arena, engine, options) : NULL;
    engine->is_server = options->is_exclusive;
    if (!error && engine->folder_lock)
        room_open(engine, options->folder);
    if (!error)
        error = engine->driver->open(arena, &engine->address, DATABASE_WRITE, &engine->writer_database);
    if (!error)
        error = store_write_now(engine->root, arena, prepare_tables, (void *)options);
    if (!error && options->url)
        error = file_make_folder(arena, options->folder);
    if (!error && options->url && options->is_exclusive)
        error = node_join(arena, engine);
    if (error)
        store_close(engine->root);
    else if (engine->is_server)
        store_room(engine->root); /* makes the reserve */
    *out = error ? NULL : engine->root;
    return error;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    struct engine *engine = store->engine;
    for (struct subscription *each = TAILQ_FIRST(&engine->subscriptions), *next; each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->store == store)
            store_unsubscribe(each);
    }
    loop_run_until(engine->loop, &store->is_idle);
    if (store == engine->root) {
        engine_stop_threads(engine);
        node_leave(engine->node);
        folder_lock_close(engine->folder_lock);
        arena_free(engine->arena);
    }
    arena_free(store->arena);
}

const char *store_folder(const struct store *store)
{
    return store->folder;
}

const char *store_workspace(const struct store *store)
{
    return store->workspace;
}

const char *store_node(const struct store *store)
{
    return store->engine->address.node;
}

bool store_is_shared(const struct store *store)
{
    return store->engine->driver == &postgres_store_driver;
}

void store_subscribe(struct store *store, struct subscription *subscription)
{
    subscription->store = store;
    TAILQ_INSERT_TAIL(&store->engine->subscriptions, subscription, link);
}

void store_unsubscribe(struct subscription *subscription)
{
    if (subscription->store)
        TAILQ_REMOVE(&subscription->store->engine->subscriptions, subscription, link);
    subscription->store = NULL;
}

void engine_deliver(struct engine *engine, const struct notice *notice)
{
    for (struct subscription *each = TAILQ_FIRST(&engine->subscriptions), *next; each; each = next) {
        next = TAILQ_NEXT(each, link);
        if ((!notice->workspace || text_equal(notice->workspace, each->store->workspace)) &&
            (!notice->topic || text_equal(notice->topic, each->topic)))
            each->on_message(each->user, notice->message);
    }
}

static void on_changed(void *data, [[maybe_unused]] const char *message)
{
    struct store *store = data;
    store->on_change(store->watcher_user);
}

void store_watch_changes(struct store *store, void (*on_change)(void *user), void *user)
{
    store_unsubscribe(&store->changes);
    store->changes = (struct subscription){"project", on_changed, store};
    store->on_change = on_change;
    store->watcher_user = user;
    if (on_change)
        store_subscribe(store, &store->changes);
}
