#include "store/rows/revisions.h"

#include "base/clock.h"
#include "store/engine.h"

#include <string.h>

enum { PATIENCE_MS = 5 * SECOND_MS, PAUSE_MS = 10 };

static void write_confirmation(struct transaction *transaction, void *text)
{
    const char *revision = strchr(text, ' ');
    SQL_SEND(transaction, "DELETE FROM node_revisions WHERE " SQL_NODE_IS_GONE("node_revisions.node"));
    SQL_SEND(transaction,
             "INSERT INTO node_revisions (workspace, node, revision) SELECT ?1, id, CAST(?3 AS BIGINT) FROM nodes "
             "WHERE id = ?2 ON CONFLICT (workspace, node) DO UPDATE SET revision = excluded.revision",
             sql_slice((struct slice){text, revision - (char *)text}), sql_text(transaction->node), sql_text(revision));
}

void revision_confirm(struct store *store, const char *subject, int64_t revision)
{
    if (!store_is_shared(store))
        return;
    struct arena *scratch = arena_new();
    store_write_and_forget(store, write_confirmation,
                           slice_of(text_format(scratch, "%s %lld", subject, (long long)revision)));
    arena_free(scratch);
}

static void count_nodes_behind(struct transaction *transaction, void *data)
{
    struct revision_wait *wait = data;
    wait->nodes_behind = sql_single_integer(
        SQL_QUERY(transaction,
                  "SELECT COUNT(*) FROM node_revisions JOIN nodes ON nodes.id = node "
                  "WHERE workspace = ?1 AND node <> ?2 AND revision < ?3",
                  sql_text(wait->subject), sql_text(transaction->node), sql_integer(wait->revision)));
}

static void look(void *data);

static void on_counted(void *data, struct error *error)
{
    struct revision_wait *wait = data;
    struct loop *loop = wait->store->engine->loop;
    bool is_over = error || !wait->nodes_behind || loop_now_ms(loop) > wait->deadline_ms;
    arena_free(wait->job.arena);
    if (!is_over) {
        timer_start(&wait->pause, loop, PAUSE_MS, look, wait);
        return;
    }
    timer_close(&wait->pause);
    wait->on_done(wait->user);
}

static void look(void *data)
{
    struct revision_wait *wait = data;
    wait->job = (struct store_job){arena_new(), count_nodes_behind, on_counted, wait};
    store_read(wait->store, &wait->job);
}

void revision_await(struct revision_wait *wait)
{
    wait->deadline_ms = loop_now_ms(wait->store->engine->loop) + PATIENCE_MS;
    if (store_is_shared(wait->store))
        look(wait);
    else
        wait->on_done(wait->user);
}
