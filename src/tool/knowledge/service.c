#include "tool/knowledge/service.h"

#include "base/token.h"
#include "tool/knowledge/indexing.h"
#include "tool/knowledge/plan.h"
#include "tool/knowledge/shelf.h"

#include <stdlib.h>

enum { DIGEST_DIGITS = 32, READER_THREADS = 2, CATCH_UP_CHECK_MS = 20 };

const char *short_digest(struct arena *arena, const char *first, struct slice second)
{
    struct arena *scratch = arena_new();
    const char *both = text_format(scratch, "%s %s", first, token_sha256(scratch, second));
    const char *digest = slice_copy(arena, (struct slice){token_sha256(scratch, slice_of(both)), DIGEST_DIGITS});
    arena_free(scratch);
    return digest;
}

const char *knowledge_wanted(struct arena *arena, const struct knowledge_settings *settings,
                             const struct project_file *file)
{
    return file ? short_digest(arena, settings->recipe, slice_of(file->digest)) : settings->recipe;
}

const struct tool *knowledge_find_tool(const struct knowledge *knowledge, const char *name)
{
    const struct catalog *catalog = knowledge->catalogs->current(knowledge->catalogs);
    const struct tool *tool = catalog->find(catalog, tool_type.name, name);
    return knowledge_is_tool(tool) ? tool : NULL;
}

static void reload_shelf([[maybe_unused]] void *user, [[maybe_unused]] const char *name, void *shelf)
{
    shelf_reload(shelf);
}

static void on_changed(void *data, const char *tool)
{
    struct knowledge *knowledge = data;
    if (!tool)
        map_each(&knowledge->shelves, reload_shelf, NULL);
    else if (map_get(&knowledge->shelves, tool))
        shelf_reload(map_get(&knowledge->shelves, tool));
}

static void on_due(void *knowledge, [[maybe_unused]] const char *message)
{
    work_queue_wake(((struct knowledge *)knowledge)->queue);
}

struct knowledge *knowledge_start(const struct tool_runtime *runtime, const struct catalog_source *catalogs)
{
    struct knowledge *knowledge = memory_zeroed(sizeof *knowledge);
    *knowledge = (struct knowledge){
        .runtime = runtime,
        .catalogs = catalogs,
        .queue = work_queue_start(runtime->scheduler, runtime->store, &indexing_work, knowledge),
        .readers = workers_new(runtime->loop, &(struct workers_options){.max_threads = READER_THREADS}),
        .embedders = workers_new(runtime->loop, &(struct workers_options){.max_threads = 1}),
        .changed = {.topic = DOCUMENTS_CHANGED, .on_message = on_changed, .user = knowledge},
        .due = {.topic = DOCUMENTS_DUE, .on_message = on_due, .user = knowledge},
        .plan = plan_new(knowledge)};
    store_subscribe(runtime->store, &knowledge->changed);
    store_subscribe(runtime->store, &knowledge->due);
    return knowledge;
}

struct shelf_list {
    struct arena *arena;
    LIST(const char *) names;
};

static void list_shelf(void *data, const char *name, [[maybe_unused]] void *shelf)
{
    struct shelf_list *list = data;
    LIST_PUSH(list->arena, list->names, name);
}

static void close_shelves(struct knowledge *knowledge, bool keeps_those_in_use)
{
    struct shelf_list list = {.arena = arena_new()};
    map_each(&knowledge->shelves, list_shelf, &list);
    LIST_EACH (name, list.names) {
        if (keeps_those_in_use && knowledge_find_tool(knowledge, *name))
            continue;
        struct shelf *shelf = map_get(&knowledge->shelves, *name);
        map_remove(&knowledge->shelves, *name);
        shelf_close(shelf);
    }
    arena_free(list.arena);
}

void knowledge_stop(struct knowledge *knowledge)
{
    if (!knowledge)
        return;
    store_unsubscribe(&knowledge->changed);
    store_unsubscribe(&knowledge->due);
    plan_free(knowledge->plan);
    work_queue_stop(knowledge->queue);
    close_shelves(knowledge, false);
    workers_free(knowledge->readers);
    workers_free(knowledge->embedders);
    free(knowledge);
}

static void open_shelf(void *data, const void *tool)
{
    struct knowledge *knowledge = data;
    const struct knowledge_settings *settings = knowledge_settings_of(tool);
    if (!settings)
        return;
    const char *name = ((const struct tool *)tool)->name;
    struct shelf *shelf = map_get(&knowledge->shelves, name);
    if (!shelf) {
        shelf = shelf_open(knowledge->runtime, name);
        map_put(&knowledge->shelves, shelf->tool, shelf);
    }
    shelf_use_embedder(shelf, settings);
}

void knowledge_follow_project(struct knowledge *knowledge)
{
    const struct catalog *catalog = knowledge->catalogs->current(knowledge->catalogs);
    close_shelves(knowledge, true);
    catalog->each(catalog, tool_type.name, open_shelf, knowledge);
    plan_update(knowledge->plan);
}

const char *knowledge_status(const struct knowledge *knowledge, const struct document_row *row)
{
    const struct shelf *shelf = map_get(&knowledge->shelves, row->tool);
    bool is_missing = row->passages && !(shelf && shelf_holds(shelf, row->name, row->version));
    return text_equal(row->status, DOCUMENT_READY) && is_missing ? DOCUMENT_INDEXING : row->status;
}

bool knowledge_shows(const struct document_row *row)
{
    bool is_bare_page = *row->parent && !row->passages && text_equal(row->status, DOCUMENT_READY);
    return !is_bare_page && !text_equal(row->status, DOCUMENT_REMOVED) && !text_equal(row->name, YARDSTICK_DOCUMENT);
}

static void list_all(struct transaction *transaction, void *rows)
{
    *(struct document_rows *)rows = documents_list(transaction, NULL);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

void knowledge_catch_up(struct knowledge *knowledge)
{
    struct timer timer = {0};
    for (bool is_busy = knowledge->shelves.count; is_busy;) {
        bool has_waited = false;
        timer_start(&timer, knowledge->runtime->loop, CATCH_UP_CHECK_MS, set_flag, &has_waited);
        loop_run_until(knowledge->runtime->loop, &has_waited);
        struct arena *scratch = arena_new();
        struct document_rows rows = {0};
        const struct error *error = store_write_now(knowledge->runtime->store, scratch, list_all, &rows);
        is_busy = false;
        LIST_EACH (row, rows.list)
            is_busy |= !error && text_equal(knowledge_status(knowledge, row), DOCUMENT_INDEXING);
        arena_free(scratch);
    }
    timer_close(&timer);
}
