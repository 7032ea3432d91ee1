/* Many conversations at once: lists, search, export and statistics. */
#include "api/archive/archive_request.h"
#include "api/archive/export.h"
#include "api/core/access.h"
#include "archive/statistics.h"
#include "base/clock.h"
#include "base/embed.h"
#include "conversation/view.h"

EMBED(archive_schemas, "api/archive/archive_routes.yaml");

static size_t page_size(const struct request *request)
{
    return json_get_integer(request->query, "limit");
}

static json *describe_page(struct transaction *transaction, const struct request *request,
                           struct conversation_rows rows)
{
    struct arena *arena = request->arena;
    json *page = json_new_object(arena), *list = json_set_array(arena, page, "conversations");
    struct term_maker *maker =
        json_is_true(json_get(request->query, "preview")) ? term_maker_new(arena, transaction->workspace) : NULL;
    const json *text = json_get(request->query, "q");
    struct query_terms query = maker && text ? terms_of_query(maker, json_slice(text)) : (struct query_terms){0};
    for (size_t i = 0; i < rows.list.count && i < page_size(request); i++) {
        json *summary = json_push(arena, list, view_summary(arena, &rows.list.items[i], false));
        if (maker)
            json_set(arena, summary, "preview", finder_preview(transaction, maker, &query, rows.list.items[i].id));
    }
    if (rows.list.count > page_size(request))
        json_set_text(arena, page, "next", rows.list.items[page_size(request) - 1].id);
    return page;
}

static void set_reply(const struct archive_request *archive, json *reply)
{
    if (!archive->is_complete)
        json_set_boolean(archive->request->arena, reply, "indexing", true);
    archive->request->state = reply;
}

static void read_matches(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct archive_request *archive = request->state;
    archive->query.max_count = page_size(request) + 1;
    set_reply(archive, describe_page(transaction, request, finder_find(transaction, &archive->query)));
}

static void search(struct archive_request *archive)
{
    request_reply_from_store(archive->request, store_search, read_matches);
}

static void read_listed(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct conversation_filter filter = {.before_id = json_get_text(request->query, "before"),
                                         .customer_id = json_get_text(request->query, "customer_id"),
                                         .operator_status = json_get_text(request->query, "operator"),
                                         .entry_agents = access_agents_as_text(request),
                                         .max_count = page_size(request) + 1};
    request->state = describe_page(transaction, request, conversations_list(transaction, &filter));
}

/* A customer's conversations and the operators' queue are asked for often, and the store has them at hand. */
static bool needs_index(const json *query)
{
    size_t paging = 1 + !!json_get(query, "before") + !!json_get(query, "preview");
    return json_count(query) != paging + 1 || !(json_get(query, "customer_id") || json_get(query, "operator"));
}

static void list_conversations(struct request *request)
{
    if (needs_index(request->query))
        archive_request_begin(request, search);
    else
        request_reply_from_store(request, store_search, read_listed);
}

static void export_conversations(struct request *request)
{
    archive_request_begin(request, export_begin);
}

static void read_statistics(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    struct archive_request *archive = request->state;
    struct statistics_query query = {access_agents(request), archive->timezone, archive->query.from,
                                     archive->query.before};
    if (!query.before)
        query.before = statistics_day_start(query.timezone, clock_now_ms(), 1);
    if (!query.from)
        query.from =
            statistics_day_start(query.timezone, query.before - 1, 1 - (int)json_get_integer(request->query, "days"));
    const char *agent = json_get_text(request->query, "agent");
    if (agent) {
        json *one = json_new_array(arena);
        json_push(arena, one, json_new_text(arena, agent));
        query.agents = one;
        transaction_fail(transaction, error_at(arena, access_check_agent(request, agent), "agent"));
    }
    set_reply(archive, statistics_report(transaction, &query));
}

static void report(struct archive_request *archive)
{
    request_reply_from_store(archive->request, store_search, read_statistics);
}

static void get_statistics(struct request *request)
{
    archive_request_begin(request, report);
}

static const struct route routes[] = {
    {"GET", "/v1/conversations", "List or search conversations, newest first", list_conversations, .scope = SCOPE_READ,
     .query = "ConversationQuery", .reply = "Conversations"},
    {"GET", "/v1/conversations/export", "The conversations that match, as CSV", export_conversations,
     .scope = SCOPE_READ, .query = "ExportQuery"},
    {"GET", "/v1/statistics", "Volume, delay, failures and forms, by the hour or the day", get_statistics,
     .scope = SCOPE_READ, .query = "StatisticsQuery", .reply = "Statistics"},
};

const struct route_group archive_routes = {routes, COUNT_OF(routes), archive_schemas};
