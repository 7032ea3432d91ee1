#include "api/core/route.h"
#include "base/clock.h"
#include "base/embed.h"
#include "tool/knowledge/knowledge.h"

EMBED(document_schemas, "api/admin/document_routes.yaml");

static bool has_tool(struct request *request)
{
    const struct catalog *catalog = &request->snapshot->catalog;
    if (knowledge_is_tool(catalog->find(catalog, tool_type.name, request_path_part(request, "name"))))
        return true;
    request_fail(request, error_new(request->arena, ERROR_NOT_FOUND, "there is no such tool of the kind knowledge"));
    return false;
}

static void describe(struct arena *arena, const struct document_row *row, const char *status, json *view)
{
    json_set_text(arena, view, "name", row->name);
    json_set_text(arena, view, "status", status);
    json_set_text(arena, view, "error", row->error);
    json_set_text(arena, view, "warning", row->notes);
    json_set_integer(arena, view, "passages", *row->version ? row->passages : 0);
    if (text_equal(status, DOCUMENT_INDEXING))
        json_set(arena, view, "progress",
                 json_new_number(arena, row->total ? (double)row->done / (double)row->total : 0));
    if (row->indexed_at)
        json_set_text(arena, view, "indexed_at", clock_format_utc(arena, row->indexed_at));
}

struct listing_job {
    struct request *request;
    struct document_rows rows;
    struct store_job job;
};

static void on_listed(void *data, struct error *error)
{
    const struct listing_job *listing = data;
    struct request *request = listing->request;
    struct arena *arena = request->arena;
    if (error) {
        request_fail(request, error);
        return;
    }
    json *reply = json_new_object(arena), *list = json_set_array(arena, reply, "documents");
    LIST_EACH (row, listing->rows.list)
        if (knowledge_shows(row))
            describe(arena, row, knowledge_status(request->api->options.runtime->knowledge, row),
                     json_push(arena, list, json_new_object(arena)));
    request_reply(request, 200, reply);
}

static void read_rows(struct transaction *transaction, void *data)
{
    struct listing_job *listing = data;
    listing->rows = documents_list(transaction, request_path_part(listing->request, "name"));
}

static void request_again(struct transaction *transaction, void *data)
{
    struct listing_job *listing = data;
    read_rows(transaction, listing);
    LIST_EACH (row, listing->rows.list) {
        if (!text_equal(row->status, DOCUMENT_FAILED) && !(*row->root && text_equal(row->status, DOCUMENT_READY)))
            continue;
        row->status = DOCUMENT_INDEXING;
        documents_request(transaction, row, clock_now_ms());
    }
    sql_publish(transaction, DOCUMENTS_DUE, "");
    read_rows(transaction, listing);
}

/* Even the mere list goes with the writes, to come after those that a change of the project has just caused. */
static void reply_with_list(struct request *request, void (*run)(struct transaction *transaction, void *listing))
{
    if (!has_tool(request))
        return;
    struct listing_job *listing = ARENA_NEW(request->arena, struct listing_job);
    *listing = (struct listing_job){.request = request,
                                    .job = {.arena = request->arena, .run = run, .done = on_listed, .user = listing}};
    store_write(request->api->options.runtime->store, &listing->job);
}

static void list_documents(struct request *request)
{
    reply_with_list(request, read_rows);
}

static void refresh_documents(struct request *request)
{
    reply_with_list(request, request_again);
}

static void add_passage(void *data, const struct passage_row *row)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    json *list = json_get(request->state, "passages");
    if ((int64_t)json_count(list) == json_get_integer(request->query, "limit")) {
        json_set_integer(arena, request->state, "next", row->place);
        return;
    }
    json *view = json_push(arena, list, json_new_object(arena));
    json_set_text(arena, view, "text", slice_copy(arena, row->text));
    if (row->page)
        json_set_integer(arena, view, "page", row->page);
}

static void read_passages(struct transaction *transaction, void *data)
{
    struct request *request = data;
    json_set_array(request->arena, request->state = json_new_object(request->arena), "passages");
    passages_each_of_page(transaction,
                          (struct passage_page){.tool = request_path_part(request, "name"),
                                                .document = json_get_text(request->query, "document"),
                                                .first_place = json_get_integer(request->query, "from"),
                                                .max_count = json_get_integer(request->query, "limit") + 1},
                          add_passage, request);
}

static void list_passages(struct request *request)
{
    if (has_tool(request))
        request_reply_from_store(request, store_read, read_passages);
}

static void read_misses(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    json *list = json_set_array(arena, request->state = json_new_object(arena), "questions");
    struct miss_rows rows =
        misses_list(transaction, request_path_part(request, "name"), json_get_text(request->query, "before"),
                    json_get_integer(request->query, "limit") + 1);
    LIST_EACH (row, rows.list) {
        json *view = json_new_object(arena);
        json_set_text(arena, view, "id", row->id);
        json_set_text(arena, view, "text", row->question);
        json_set_text(arena, view, "conversation_id", row->conversation);
        json_set_text(arena, view, "created_at", clock_format_utc(arena, row->created_at));
        request_add_to_page(request, list, view);
    }
}

static void list_misses(struct request *request)
{
    if (has_tool(request))
        request_reply_from_store(request, store_read, read_misses);
}

#define TOOL "/v1/admin/tools/{name}"

static const struct route routes[] = {
    {"GET", TOOL "/documents", "List a knowledge tool's documents, with their status", list_documents,
     .scope = SCOPE_ADMIN_READ, .reply = "Documents"},
    {"POST", TOOL "/documents/refresh", "Fetch its pages now, and try the failed documents again", refresh_documents,
     .scope = SCOPE_ADMIN_WRITE, .reply = "Documents"},
    {"GET", TOOL "/passages", "List a document's passages, as they were cut", list_passages, .scope = SCOPE_ADMIN_READ,
     .query = "PassageQuery", .reply = "Passages"},
    {"GET", TOOL "/unanswered", "List the questions that found nothing, newest first", list_misses,
     .scope = SCOPE_ADMIN_READ, .second_scope = SCOPE_READ, .query = "MissQuery", .reply = "Misses"},
};

const struct route_group document_routes = {routes, COUNT_OF(routes), document_schemas};
