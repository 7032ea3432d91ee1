#include "tool/knowledge/query.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/token.h"
#include "embedding/endpoint.h"
#include "embedding/local.h"
#include "tool/knowledge/service.h"
#include "tool/knowledge/shelf.h"

#include <string.h>
#include <sys/param.h>

enum { MAX_QUERY_BYTES = 2000, MAX_MISS_BYTES = 500, ENDPOINT_TIMEOUT_MS = 2 * SECOND_MS };

/* It has its own arena, since a worker may still be searching when the call is cancelled. */
struct query {
    struct arena *arena;
    struct tool_call *call; /* NULL once it is cancelled */
    struct edition_query wanted;
    bool embeds_here;

    struct shelf_waiter waiter;
    struct edition *edition;
    struct embedding_fetch *fetch;
    struct work work; /* its run is set once it is submitted */

    json *passages;
    bool is_answered;
    struct error *error, *embedding_error;
};

static void free_query(struct query *query)
{
    edition_release(query->edition);
    arena_free(query->arena);
}

/* Most messages that find nothing are answers to the agent, such as a name or a date. */
static bool is_question(struct arena *arena, struct slice text)
{
    static const char openings[] =
        "what when where which who why how do does can could is are What When Where Which Who Why How Do Does Can "
        "Could "
        "Is Are что как какой какая какие где когда сколько почему можно есть подскажите Что Как Какой Какая Какие Где "
        "Когда Сколько Почему Можно Есть Подскажите";
    const char *whole = slice_copy(arena, text);
    return strchr(whole, '?') || text_has_word(openings, (struct slice){whole, strcspn(whole, " ,")});
}

static void write_miss(struct transaction *transaction, void *bytes)
{
    const json *miss = json_parse_or_null(transaction->arena, slice_of(bytes));
    misses_add(transaction, &(struct miss_row){.id = token_new_id(transaction->arena, "miss_"),
                                               .tool = json_get_text(miss, "tool"),
                                               .conversation = json_get_text(miss, "conversation"),
                                               .question = json_get_text(miss, "question"),
                                               .created_at = clock_now_ms()});
}

static void note_miss(const struct query *query)
{
    struct arena *arena = query->arena;
    const struct tool_call *call = query->call;
    json *miss = json_new_object(arena);
    json_set_text(arena, miss, "tool", call->function->tool->name);
    json_set_text(arena, miss, "question", text_excerpt(arena, query->wanted.text, MAX_MISS_BYTES));
    if (json_set(arena, miss, "conversation", json_get(call->caller->trusted, "conversation_id")))
        store_write_and_forget(call->runtime->store, write_miss, json_print(arena, miss));
}

static void search(struct work *work, [[maybe_unused]] void **thread_state)
{
    struct query *query = CONTAINER_OF(work, struct query, work);
    if (query->embeds_here)
        query->embedding_error = local_embed(query->arena, query->wanted.text, &query->wanted.vector);
    query->error = edition_search(query->arena, query->edition, &query->wanted, &query->passages, &query->is_answered);
}

static void on_searched(struct work *work)
{
    struct query *query = CONTAINER_OF(work, struct query, work);
    struct tool_call *call = query->call;
    if (call) {
        if (query->embedding_error)
            log_warning("tool %s searched by words alone: %s", call->function->tool->name,
                        query->embedding_error->message);
        if (!query->error && !query->is_answered &&
            (!query->wanted.wants_only_relevant || is_question(query->arena, query->wanted.text)))
            note_miss(query);
        json *result = json_new_object(call->arena);
        json_set(call->arena, result, "passages", json_clone(call->arena, query->passages));
        tool_call_finish(call, query->error ? NULL : result, error_copy(call->arena, query->error));
    }
    free_query(query);
}

static void submit(struct query *query)
{
    query->work = (struct work){.run = search, .done = on_searched};
    workers_submit(query->call->runtime->reply_readers, &query->work);
}

static void on_embedded(void *data, const struct slice *vectors, const struct error *error)
{
    struct query *query = data;
    query->fetch = NULL;
    query->embedding_error = error_copy(query->arena, error);
    if (vectors)
        query->wanted.vector = (struct slice){slice_copy(query->arena, *vectors), vectors->length};
    submit(query);
}

static void on_edition(struct shelf_waiter *waiter, struct edition *edition)
{
    struct query *query = CONTAINER_OF(waiter, struct query, waiter);
    struct tool_call *call = query->call;
    const struct tool *tool = call->function->tool;
    const struct knowledge_settings *settings = knowledge_settings_of(tool);
    if (!(query->edition = edition)) {
        tool_call_finish(call, NULL,
                         error_new(call->arena, ERROR_TOOL_FAILED, "the documents of %s are not at hand", tool->name));
        free_query(query);
        return;
    }
    edition->references++;
    bool has_vectors =
        edition->entries.count && *edition->embedder && text_equal(edition->embedder, settings->embedder);
    query->embeds_here = has_vectors && !settings->endpoint;
    if (!has_vectors || query->embeds_here || !query->wanted.text.length) {
        submit(query);
        return;
    }
    query->fetch =
        embedding_fetch_start(call->runtime->fetcher,
                              &(struct embedding_request){.model = settings->endpoint,
                                                          .texts = &query->wanted.text.data,
                                                          .count = 1,
                                                          .is_query = true,
                                                          .timeout_ms = MIN(ENDPOINT_TIMEOUT_MS, tool->timeout_ms / 2),
                                                          .on_done = on_embedded,
                                                          .user = query});
}

static struct sql_names copy_sources(struct arena *arena, const struct tool *tool)
{
    struct sql_names sources = {0};
    JSON_EACH (name, json_get(tool->config, "files"))
        LIST_PUSH(arena, sources.list, text_copy(arena, json_text(name.value)));
    LIST_EACH (url, knowledge_settings_of(tool)->urls)
        LIST_PUSH(arena, sources.list, text_copy(arena, *url));
    return sources;
}

void query_start(struct tool_call *call)
{
    const struct tool *tool = call->function->tool;
    struct shelf *shelf = call->runtime->knowledge ? map_get(&call->runtime->knowledge->shelves, tool->name) : NULL;
    if (!shelf) {
        tool_call_finish(call, NULL,
                         error_new(call->arena, ERROR_TOOL_FAILED, "%s has no index; save the tool first", tool->name));
        return;
    }
    struct arena *arena = arena_new();
    struct query *query = call->state = ARENA_NEW(arena, struct query);
    struct slice text = text_shorten(slice_trim(json_slice(json_get(call->arguments, "query"))), MAX_QUERY_BYTES);
    *query = (struct query){.arena = arena,
                            .call = call,
                            .wanted = {.text = text_compose(arena, slice_of(slice_copy(arena, text))),
                                       .sources = copy_sources(arena, tool),
                                       .wants_only_relevant = call->function == knowledge_settings_of(tool)->lookup},
                            .waiter = {.on_edition = on_edition}};
    shelf_wait(shelf, &query->waiter);
}

void query_cancel(struct tool_call *call)
{
    struct query *query = call->state;
    query->call = NULL;
    shelf_cancel_wait(&query->waiter);
    embedding_fetch_cancel(query->fetch);
    if (!query->work.run)
        free_query(query);
}
