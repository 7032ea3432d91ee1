/* A node's own thread and connection, so that no queue of jobs can cost it its lease. */
#include "base/clock.h"
#include "base/log.h"
#include "store/drivers/postgres.h"
#include "store/engine.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { RENEWALS_PER_LEASE = 10 };

struct node {
    struct engine *engine;
    struct workers *thread;
    struct work round; /* each passes through the loop, so a node whose loop is stuck loses its lease */
    int stop_descriptor;
    bool is_leaving, is_cut_off;

    struct database *database;
    int64_t renew_at_ms;
    struct arena *arena; /* of one round */
    struct notices heard;
    struct error *error;
};

/* The sender, the workspace, the topic and the message, a line each. Migrations write them too. */
void postgres_notify(struct transaction *transaction, const struct notice *notice)
{
    SQL_SEND(transaction, "SELECT pg_notify(" POSTGRES_CHANNEL ", ?1)",
             sql_text(text_format(transaction->arena, "%s\n%s\n%s\n%s", transaction->node,
                                  notice->workspace ? notice->workspace : "", notice->topic, notice->message)));
}

static void take_notices(struct node *node)
{
    for (PGnotify *sent; (sent = PQnotifies(postgres_client(node->database))); PQfreemem(sent)) {
        char *rest = text_copy(node->arena, sent->extra);
        const char *sender = strsep(&rest, "\n"), *workspace = strsep(&rest, "\n"), *topic = strsep(&rest, "\n");
        if (rest && !text_equal(sender, node->engine->address.node))
            LIST_PUSH(node->arena, node->heard.list, (struct notice){*workspace ? workspace : NULL, topic, rest});
    }
}

#define MILLISECONDS(time) "(extract(epoch FROM " time ") * 1000)::bigint"
#define NOW MILLISECONDS("now()")
#define SERVER_START MILLISECONDS("pg_postmaster_start_time()")
#define CONNECTIONS_OF(id) "FROM pg_stat_activity WHERE application_name = 'beseda ' || " id

/*
 * A node that was killed has no connections, and need not be waited for. After a restart of PostgreSQL nobody has any,
 * so each gets a whole lease to come back. A paused node's connections are cut, which frees its locks.
 */
static void end_expired_leases(struct transaction *transaction, struct notices *heard)
{
    struct rows rows = SQL_QUERY(
        transaction,
        "DELETE FROM nodes WHERE id IN (SELECT id FROM nodes WHERE id <> ?1 AND (GREATEST(renewed_at, " SERVER_START
        ") + lease_ms < " NOW " OR (renewed_at > " SERVER_START
        " AND NOT EXISTS (SELECT " CONNECTIONS_OF("nodes.id") "))) FOR UPDATE SKIP LOCKED) RETURNING id",
        sql_text(transaction->node));
    while (sql_next(&rows)) {
        struct notice gone = {NULL, STORE_NODE_GONE, row_text(&rows, 0)};
        log_warning("the lease of node %s has ended; its work is taken over", gone.message);
        SQL_SEND(transaction, "SELECT pg_terminate_backend(pid) " CONNECTIONS_OF("?1") " AND usename = current_user",
                 sql_text(gone.message));
        postgres_notify(transaction, &gone);
        LIST_PUSH(transaction->arena, heard->list, gone);
    }
}

static void listen_to_others(struct transaction *transaction)
{
    int64_t schema = sql_single_integer(SQL_QUERY(transaction, "SELECT " POSTGRES_SCHEMA_NUMBER));
    SQL_SEND(transaction, text_format(transaction->arena, "LISTEN beseda_%lld", (long long)schema));
}

static void disconnect(struct node *node)
{
    if (node->database)
        postgres_store_driver.close(node->database);
    node->database = NULL;
}

static struct transaction begin(struct node *node)
{
    struct transaction transaction = {node->database, node->arena, .node = node->engine->address.node};
    postgres_store_driver.begin(&transaction, DATABASE_CONCURRENT_WRITE);
    return transaction;
}

static void renew(struct node *node)
{
    struct engine *engine = node->engine;
    bool is_new = !node->database;
    node->renew_at_ms = clock_steady_ms() + (engine->lease_ms / RENEWALS_PER_LEASE);
    if (is_new &&
        (node->error = postgres_store_driver.open(node->arena, &engine->address, DATABASE_WRITE, &node->database)))
        return;
    struct transaction transaction = begin(node);
    master_key_require(engine, &transaction);
    if (is_new)
        listen_to_others(&transaction);
    SQL_SEND(&transaction,
             "INSERT INTO nodes (id, renewed_at, lease_ms) VALUES (?1, " NOW ", ?2) "
             "ON CONFLICT (id) DO UPDATE SET renewed_at = excluded.renewed_at",
             sql_text(transaction.node), sql_integer(engine->lease_ms));
    end_expired_leases(&transaction, &node->heard);
    if (!transaction.error)
        postgres_store_driver.commit(&transaction);
    if ((node->error = transaction.error))
        disconnect(node);
    else if (is_new)
        LIST_PUSH(node->arena, node->heard.list, (struct notice){0});
}

/* Ends when there is something to tell, or the lease has been renewed. */
static void run_round(struct work *work, [[maybe_unused]] void **thread_state)
{
    struct node *node = CONTAINER_OF(work, struct node, round);
    PGconn *client = node->database ? postgres_client(node->database) : NULL;
    struct pollfd awaited[] = {{node->stop_descriptor, POLLIN}, {PQsocket(client), POLLIN}};
    int64_t wait_ms = node->renew_at_ms - clock_steady_ms();
    if (wait_ms <= 0 || !poll(awaited, COUNT_OF(awaited), (int)wait_ms)) {
        renew(node);
    } else if (awaited[1].revents && !PQconsumeInput(client)) {
        disconnect(node);
        renew(node);
    }
    if (node->database)
        take_notices(node);
}

static void start_round(struct node *node)
{
    arena_free(node->arena);
    node->arena = arena_new();
    node->heard = (struct notices){0};
    node->error = NULL;
    workers_submit(node->thread, &node->round);
}

static void on_round(struct work *work)
{
    struct node *node = CONTAINER_OF(work, struct node, round);
    if (node->is_leaving)
        return;
    if (node->error && !node->is_cut_off)
        log_error("cannot renew this node's lease: %s", node->error->message);
    if (node->database && node->is_cut_off)
        log_info("the store answers again");
    node->is_cut_off = !node->database;
    LIST_EACH (notice, node->heard.list)
        engine_deliver(node->engine, notice);
    start_round(node);
}

bool store_is_reachable(const struct store *store)
{
    return !store->engine->node || !store->engine->node->is_cut_off;
}

struct error *node_join(struct arena *arena, struct engine *engine)
{
    struct node *node = engine->node = ARENA_NEW(engine->arena, struct node);
    *node = (struct node){.engine = engine,
                          .thread = workers_new(engine->loop, &(struct workers_options){.max_threads = 1}),
                          .round = {run_round, on_round},
                          .stop_descriptor = eventfd(0, EFD_CLOEXEC),
                          .arena = arena_new()};
    renew(node);
    if (node->error)
        return error_copy(arena, node->error);
    take_notices(node);
    start_round(node);
    return NULL;
}

void node_leave(struct node *node)
{
    if (!node)
        return;
    node->is_leaving = true;
    eventfd_write(node->stop_descriptor, 1);
    workers_free(node->thread);
    if (node->database) {
        struct transaction transaction = begin(node);
        SQL_SEND(&transaction, "DELETE FROM nodes WHERE id = ?1", sql_text(transaction.node));
        postgres_notify(&transaction, &(struct notice){NULL, STORE_NODE_GONE, transaction.node});
        if (!transaction.error)
            postgres_store_driver.commit(&transaction);
    }
    disconnect(node);
    close(node->stop_descriptor);
    arena_free(node->arena);
}
