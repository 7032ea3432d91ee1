#include "cli/workspaces.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "store/rows/revisions.h"

#include <stdlib.h>
#include <sys/param.h>

enum { RETRY_MS = 2 * SECOND_MS, REOPENING_GRACE_MS = 25 * SECOND_MS, LAST_REQUESTS_MS = 2 * SECOND_MS };

struct tenant {
    struct workspace listed;
    struct workspace_row row;
    struct app *app; /* NULL while it is closed */
    bool needs_reopening, is_erased;
    bool has_rows; /* for all that this node knows, or has written */
    struct buffer erased_up_to;
};

TAILQ_HEAD(waiters, workspace_waiter);

struct workspaces {
    struct workspace_directory directory;
    struct arena *arena;
    struct app *home;
    struct map *by_id; /* the removed ones too */
    LIST(struct tenant *) tenants;
    struct subscription changes;
    struct timer retry;
    struct waiters waiters;
    int64_t revision; /* of the list that was read last */
    bool is_behind, is_stopping;
};

static void fall_behind(void *data)
{
    ((struct workspaces *)data)->is_behind = true;
}

static void on_changed(void *workspaces, [[maybe_unused]] const char *message)
{
    fall_behind(workspaces);
}

static void catch_up_for(struct workspace_directory *directory, struct workspace_waiter *waiter)
{
    struct workspaces *workspaces = CONTAINER_OF(directory, struct workspaces, directory);
    if (workspaces->is_stopping) {
        waiter->on_caught_up(waiter);
        return;
    }
    TAILQ_INSERT_TAIL(&workspaces->waiters, waiter, link);
    fall_behind(workspaces);
}

static void answer(struct waiters *waiters)
{
    for (struct workspace_waiter *waiter; (waiter = TAILQ_FIRST(waiters));) {
        TAILQ_REMOVE(waiters, waiter, link);
        waiter->on_caught_up(waiter);
    }
}

static void retry_after(struct workspaces *workspaces, const char *what, const struct error *error)
{
    log_error("%s: %s", what, error->message);
    timer_start(&workspaces->retry, workspaces->home->runtime.loop, RETRY_MS, fall_behind, workspaces);
}

static void take_row(struct workspaces *workspaces, const struct workspace_row *row)
{
    struct arena *arena = workspaces->arena;
    struct workspace_directory *directory = &workspaces->directory;
    struct tenant *tenant = map_get(workspaces->by_id, row->id);
    if (!tenant) {
        tenant = ARENA_NEW(arena, struct tenant);
        tenant->row = (struct workspace_row){text_copy(arena, row->id), text_copy(arena, row->handle)};
        tenant->erased_up_to.arena = arena;
        map_put(workspaces->by_id, tenant->row.id, tenant);
        LIST_PUSH(arena, workspaces->tenants, tenant);
    }
    if (!text_equal(tenant->row.name, row->name) && row->name)
        tenant->row.name = text_copy(arena, row->name);
    tenant->has_rows |= row->networks != NULL;
    if (row->handle && (!tenant->row.networks || !json_equal(tenant->row.networks, row->networks))) {
        tenant->row.networks = json_parse_or_null(arena, json_print(arena, row->networks));
        tenant->needs_reopening = true;
    }
    if (row->handle) {
        map_put(&directory->by_id, tenant->row.id, &tenant->listed);
        map_put(&directory->by_handle, tenant->row.handle, &tenant->listed);
    }
}

struct listing {
    struct workspace_rows rows;
    int64_t revision;
};

static void read_rows(struct transaction *transaction, void *listing)
{
    *(struct listing *)listing =
        (struct listing){workspace_rows_list(transaction), workspace_rows_revision(transaction)};
}

static struct error *read_list(struct arena *arena, struct workspaces *workspaces)
{
    struct listing listing = {0};
    struct error *error = store_write_now(workspaces->home->runtime.store, arena, read_rows, &listing);
    if (error)
        return error;
    map_clear(&workspaces->directory.by_id);
    map_clear(&workspaces->directory.by_handle);
    workspaces->revision = listing.revision;
    LIST_EACH (row, listing.rows.list)
        take_row(workspaces, row);
    return NULL;
}

/* A trial may last as long as the workspace's own people say, so nobody else waits for it. False while one does. */
static bool wind_down(struct tenant *tenant, int64_t grace_ms)
{
    bool was_open = tenant->listed.api;
    tenant->listed.api = NULL;
    if (was_open)
        app_drain(tenant->app, grace_ms);
    return !tenant->app || api_disconnect(tenant->app->api, was_open ? LAST_REQUESTS_MS : 0);
}

static void close_tenant(struct tenant *tenant)
{
    tenant->listed.api = NULL;
    if (!tenant->app)
        return;
    app_end(tenant->app);
    free(tenant->app);
    tenant->app = NULL;
}

static void open_tenant(struct workspaces *workspaces, struct tenant *tenant)
{
    struct app *app = tenant->app = memory_zeroed(sizeof *app);
    struct error *error = app_begin_workspace(app, workspaces->home, &tenant->row);
    if (error || (error = app_start_services(app))) {
        retry_after(workspaces, text_format(app->arena, "cannot open the workspace %s", tenant->row.handle), error);
        close_tenant(tenant);
        return;
    }
    struct api_options options = app_api_options(app);
    tenant->listed.api = app->api = api_for_workspace(workspaces->home->api, &options);
    dialog_start_alarms(app->dialog);
}

struct erasure {
    const char *folder, *from, *next;
};

static void erase_part(struct transaction *transaction, void *data)
{
    struct erasure *erasure = data;
    erasure->next = erasure->from ? workspace_rows_erase_some(transaction, erasure->from) : NULL;
    if (!erasure->next && !transaction->error)
        transaction_fail(transaction, file_remove_folder(transaction->arena, erasure->folder));
}

/* Every node does it once it has closed the workspace, so what the last one wrote meanwhile goes too. */
static void erase_some(struct arena *arena, struct workspaces *workspaces, struct tenant *tenant)
{
    struct store *store = store_in_workspace(workspaces->home->runtime.store, tenant->row.id);
    struct erasure erasure = {store_folder(store), tenant->has_rows ? buffer_text(&tenant->erased_up_to) : NULL};
    struct error *error = store_write_now(store, arena, erase_part, &erasure);
    store_close(store);
    if (error) {
        retry_after(workspaces, "cannot erase a removed workspace", error);
    } else if (!(tenant->is_erased = !erasure.next)) {
        buffer_truncate(&tenant->erased_up_to, 0);
        buffer_add_text(&tenant->erased_up_to, erasure.next);
        fall_behind(workspaces);
    }
}

void workspaces_catch_up(struct workspaces *workspaces)
{
    struct arena *arena = arena_new();
    struct waiters waiters = TAILQ_HEAD_INITIALIZER(waiters);
    TAILQ_CONCAT(&waiters, &workspaces->waiters, link);
    workspaces->is_behind = false;
    struct error *error = read_list(arena, workspaces);
    if (error)
        retry_after(workspaces, "cannot read the list of workspaces", error);
    LIST_EACH (each, workspaces->tenants) {
        struct tenant *tenant = *each;
        bool is_listed = map_get(&workspaces->directory.by_id, tenant->row.id);
        if (!is_listed || tenant->needs_reopening) {
            if (!wind_down(tenant, is_listed ? REOPENING_GRACE_MS : 0)) {
                timer_start(&workspaces->retry, workspaces->home->runtime.loop, RETRY_MS, fall_behind, workspaces);
                continue;
            }
            close_tenant(tenant);
        }
        tenant->needs_reopening = false;
        if (is_listed && !tenant->app && !workspaces->is_stopping)
            open_tenant(workspaces, tenant);
        else if (!is_listed && !tenant->is_erased)
            erase_some(arena, workspaces, tenant);
    }
    revision_confirm(workspaces->home->runtime.store, WORKSPACES_TOPIC, workspaces->revision);
    answer(&waiters);
    arena_free(arena);
}

void workspaces_follow(struct workspaces *workspaces)
{
    while (!workspaces->is_stopping) {
        loop_run_until(workspaces->home->runtime.loop, &workspaces->is_behind);
        if (!workspaces->is_stopping)
            workspaces_catch_up(workspaces);
    }
    answer(&workspaces->waiters);
}

void workspaces_stop_following(struct workspaces *workspaces)
{
    workspaces->is_stopping = workspaces->is_behind = true;
}

struct error *workspaces_new(struct app *home, struct workspaces **out)
{
    struct arena *arena = arena_new();
    struct workspaces *workspaces = *out = ARENA_NEW(arena, struct workspaces);
    *workspaces = (struct workspaces){.directory.catch_up = catch_up_for,
                                      .arena = arena,
                                      .home = home,
                                      .by_id = map_new(arena),
                                      .changes = {WORKSPACES_TOPIC, on_changed, workspaces}};
    TAILQ_INIT(&workspaces->waiters);
    store_subscribe(home->runtime.store, &workspaces->changes);
    return read_list(home->arena, workspaces);
}

struct workspace_directory *workspaces_directory(struct workspaces *workspaces)
{
    return &workspaces->directory;
}

void workspaces_stop_within(struct workspaces *workspaces, int64_t grace_ms)
{
    LIST_EACH (tenant, workspaces->tenants) {
        const struct app *app = (*tenant)->app;
        if (app && app->dialog) {
            voice_stop_within(app->voice, grace_ms);
            dialog_interrupt_after(app->dialog, grace_ms);
        }
    }
}

void workspaces_drain(struct workspaces *workspaces, int64_t deadline_ms)
{
    LIST_EACH (tenant, workspaces->tenants)
        if ((*tenant)->app)
            app_drain((*tenant)->app, MAX(deadline_ms - loop_now_ms(workspaces->home->runtime.loop), 0));
}

void workspaces_free(struct workspaces *workspaces)
{
    if (!workspaces)
        return;
    store_unsubscribe(&workspaces->changes);
    LIST_EACH (tenant, workspaces->tenants)
        close_tenant(*tenant);
    timer_close(&workspaces->retry);
    map_clear(&workspaces->directory.by_id);
    map_clear(&workspaces->directory.by_handle);
    arena_free(workspaces->arena);
}
