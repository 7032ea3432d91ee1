#include "tool/knowledge/plan.h"

#include "base/clock.h"
#include "base/log.h"
#include "store/rows/resources.h"

#include <stdlib.h>
#include <string.h>

enum { RETRY_MS = 5 * SECOND_MS };

struct plan {
    struct knowledge *knowledge; /* NULL once it has stopped */
    size_t writes;               /* under way */
    bool is_known_empty;         /* so that a project with no such tool writes nothing at its changes */
    struct timer retry;
};

struct update {
    struct arena *arena;
    struct plan *plan;
    const struct catalog *catalog;
    const struct tool *tool; /* while it is being listed */
    struct document_rows wanted;
    struct map *by_key, *loaded_tools;
    bool has_spared; /* the documents of a tool that is not loaded */
    struct store_job job;
};

static const char *key_of(struct arena *arena, const char *tool, const char *name)
{
    return text_format(arena, "%s %s", tool, name);
}

static void want(struct update *update, const char *name, const char *root, const struct project_file *file)
{
    struct arena *arena = update->arena;
    struct document_row *row = ARENA_NEW(arena, struct document_row);
    *row = (struct document_row){.tool = text_copy(arena, update->tool->name),
                                 .name = text_copy(arena, name),
                                 .root = text_copy(arena, root),
                                 .parent = "",
                                 .wanted = text_copy(arena, knowledge_wanted(arena, update->tool->state, file)),
                                 .status = DOCUMENT_INDEXING};
    if (!map_put(update->by_key, key_of(arena, row->tool, name), row))
        LIST_PUSH(arena, update->wanted.list, *row);
}

static void want_if_in_folder(void *data, const void *compiled)
{
    struct update *update = data;
    const struct project_file *file = compiled;
    JSON_EACH (name, json_get(update->tool->config, "files"))
        if (text_ends_with(json_text(name.value), "/") && text_starts_with(file->name, json_text(name.value)))
            want(update, file->name, "", file);
}

static void list_tool(void *data, const void *tool)
{
    struct update *update = data;
    const struct catalog *catalog = update->catalog;
    const struct knowledge_settings *settings = knowledge_settings_of(update->tool = tool);
    map_put(update->loaded_tools, text_copy(update->arena, update->tool->name), update);
    if (!settings)
        return;
    if (settings->endpoint)
        want(update, YARDSTICK_DOCUMENT, "", NULL);
    bool has_folders = false;
    JSON_EACH (name, json_get(update->tool->config, "files")) {
        const struct project_file *file = catalog->find(catalog, "files", json_text(name.value));
        has_folders |= !file;
        if (file)
            want(update, file->name, "", file);
    }
    if (has_folders)
        catalog->each(catalog, "files", want_if_in_folder, update);
    LIST_EACH (url, settings->urls)
        want(update, *url, *url, NULL);
}

/* A page that was found by a link is wanted for as long as the address that led to it. */
static struct document_row wanted_of(struct arena *arena, const struct update *update, struct document_row stored)
{
    const struct document_row *own = map_get(update->by_key, key_of(arena, stored.tool, stored.name));
    const struct document_row *root = map_get(update->by_key, key_of(arena, stored.tool, stored.root));
    if (own)
        return *own;
    bool is_kept = root && !text_equal(stored.status, DOCUMENT_REMOVED);
    stored.wanted = is_kept ? root->wanted : "";
    stored.status = is_kept ? DOCUMENT_INDEXING : DOCUMENT_REMOVED;
    return stored;
}

/* It has a fault, or this node has yet to hear of it. Either may pass, and embedding again takes time and money. */
static bool is_stored_but_not_loaded(struct transaction *transaction, const struct update *update, const char *tool)
{
    if (map_get(update->loaded_tools, tool))
        return false;
    struct resource_rows newest = resources_versions(transaction, tool_type.name, tool, INT64_MAX, 1);
    return newest.list.count && newest.list.items->config.data;
}

static void write_plan(struct transaction *transaction, void *data)
{
    struct update *update = data;
    struct arena *arena = transaction->arena;
    struct document_rows stored = documents_list(transaction, NULL);
    struct map *known = map_new(arena), *shrunk = map_new(arena);
    int64_t now = clock_now_ms();
    size_t requests = 0;
    LIST_EACH (row, stored.list) {
        map_put(known, key_of(arena, row->tool, row->name), row);
        struct document_row wanted = wanted_of(arena, update, *row);
        if (text_equal(wanted.wanted, row->wanted) && text_equal(wanted.root, row->root))
            continue;
        if (is_stored_but_not_loaded(transaction, update, row->tool)) {
            update->has_spared = true;
            continue;
        }
        documents_request(transaction, &wanted, now);
        requests++;
        if (!*wanted.wanted && !map_put(shrunk, row->tool, row))
            sql_publish(transaction, DOCUMENTS_CHANGED, row->tool);
    }
    LIST_EACH (row, update->wanted.list)
        if (!map_get(known, key_of(arena, row->tool, row->name))) {
            documents_request(transaction, row, now);
            requests++;
        }
    if (requests)
        sql_publish(transaction, DOCUMENTS_DUE, "");
}

static void on_retry(void *plan)
{
    plan_update(plan);
}

static void on_written(void *data, struct error *error)
{
    struct update *update = data;
    struct plan *plan = update->plan;
    plan->is_known_empty = !error && !update->wanted.list.count && !update->has_spared;
    if (error && plan->knowledge) {
        log_warning("the list of documents was not stored, and will be again: %s", error->message);
        timer_start(&plan->retry, plan->knowledge->runtime->loop, RETRY_MS, on_retry, plan);
    }
    arena_free(update->arena);
    if (!--plan->writes && !plan->knowledge)
        free(plan);
}

void plan_update(struct plan *plan)
{
    const struct knowledge *knowledge = plan->knowledge;
    struct arena *arena = arena_new();
    struct update *update = ARENA_NEW(arena, struct update);
    *update = (struct update){.arena = arena,
                              .plan = plan,
                              .catalog = knowledge->catalogs->current(knowledge->catalogs),
                              .by_key = map_new(arena),
                              .loaded_tools = map_new(arena),
                              .job = {.arena = arena, .run = write_plan, .done = on_written, .user = update}};
    update->catalog->each(update->catalog, tool_type.name, list_tool, update);
    if (plan->is_known_empty && !plan->writes && !update->wanted.list.count) {
        arena_free(arena);
        return;
    }
    plan->writes++;
    store_write(knowledge->runtime->store, &update->job);
}

struct plan *plan_new(struct knowledge *knowledge)
{
    struct plan *plan = memory_zeroed(sizeof *plan);
    plan->knowledge = knowledge;
    return plan;
}

void plan_free(struct plan *plan)
{
    timer_close(&plan->retry);
    plan->knowledge = NULL;
    if (!plan->writes)
        free(plan);
}
