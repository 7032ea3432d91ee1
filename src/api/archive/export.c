#include "api/archive/export.h"

#include "agent/agent.h"
#include "api/core/access.h"
#include "api/core/audit_trail.h"
#include "archive/sheet.h"
#include "base/log.h"
#include "conversation/view.h"

enum { PAGE_COUNT = 200, PAGE_BYTES = 512 * 1024 };

/* Each page is a transaction of its own, so a slow client holds nothing in the store. */
struct export
{
    struct archive_request *archive;
    struct sheet sheet;
    struct actor actor;
    struct store_job job;
    struct buffer text, last_id;
    bool has_begun, is_last;
};

static void read_page(struct transaction *transaction, void *data)
{
    struct export *export = data;
    struct finder_query query = export->archive->query;
    query.before_id = export->last_id.data;
    query.max_count = PAGE_COUNT;
    struct conversation_rows rows = finder_find(transaction, &query);
    LIST_EACH (row, rows.list) {
        const json *conversation = view_conversation(transaction, row->id, false);
        if (!conversation)
            return;
        sheet_write_row(transaction->arena, &export->sheet, conversation, &export->text);
        buffer_truncate(&export->last_id, 0);
        buffer_add_text(&export->last_id, row->id);
        if (export->text.length > PAGE_BYTES)
            return;
    }
    export->is_last = rows.list.count < PAGE_COUNT;
}

static void on_page(void *data, struct error *error);

static void ask_for_page(struct exchange *exchange)
{
    struct request *request = exchange->user;
    struct export *export = request->state;
    const struct tool_runtime *runtime = request->api->options.runtime;
    if (exchange_is_congested(exchange)) {
        exchange->on_disconnect = exchange_end;
        exchange_await_drain(exchange, ask_for_page);
        return;
    }
    exchange->on_disconnect = NULL;
    export->job = (struct store_job){.arena = arena_new(), .run = read_page, .done = on_page, .user = export};
    store_search(runtime->store, &export->job);
}

static void begin_reply(struct export *export)
{
    struct request *request = export->archive->request;
    request_set_header(request, "Content-Disposition", "attachment; filename=\"conversations.csv\"");
    exchange_begin(request->exchange, 200, "text/csv; charset=utf-8");
    export->has_begun = true;
}

static void on_page(void *data, struct error *error)
{
    struct export *export = data;
    struct request *request = export->archive->request;
    error = error_copy(request->arena, error);
    arena_free(export->job.arena);
    if (error && !export->has_begun) {
        request_fail(request, error);
        return;
    }
    if (error)
        log_error("an export was cut short: %s", error->message);
    if (error || !request->exchange->connection || !access_still_holds(request)) {
        exchange_disconnect(request->exchange);
        exchange_end(request->exchange);
        return;
    }
    if (!export->has_begun)
        begin_reply(export);
    exchange_write(request->exchange, buffer_slice(&export->text));
    buffer_truncate(&export->text, 0);
    if (export->is_last)
        exchange_end(request->exchange);
    else
        ask_for_page(request->exchange);
}

/* Only the names of the filters: their values may be a customer's id or words, and the trail outlives an erasure. */
static void write_audit_entry(struct transaction *transaction, void *data)
{
    const struct export *export = data;
    struct arena *arena = transaction->arena;
    json *details = json_new_object(arena), *filters = json_set_array(arena, details, "filters");
    JSON_EACH (filter, export->archive->request->query)
        if (!text_equal(filter.key, "locale"))
            json_push(arena, filters, json_new_text(arena, filter.key));
    audit_add(transaction, &export->actor, "conversations.exported", "conversations", details);
}

static void on_audited(void *data, struct error *error)
{
    struct export *export = data;
    if (error) {
        on_page(export, error);
        return;
    }
    arena_free(export->job.arena);
    ask_for_page(export->archive->request->exchange);
}

struct field_names {
    struct request *request;
    json *names;
};

static void add_form_fields(void *data, const char *name, void *value)
{
    struct field_names *fields = data;
    const struct agent *agent = ((const struct resource *)value)->compiled;
    if (agent && agent->form && !access_check_agent(fields->request, name))
        LIST_EACH (field, agent->form->fields)
            json_set_boolean(fields->request->arena, fields->names, field->name, true);
}

static void release(void *data)
{
    struct export *export = data;
    buffer_free(&export->text);
    buffer_free(&export->last_id);
}

void export_begin(struct archive_request *archive)
{
    struct request *request = archive->request;
    if (!archive->is_complete) {
        request_fail(request, error_new(request->arena, ERROR_UNAVAILABLE,
                                        "the newest conversations are still being indexed; try again shortly"));
        return;
    }
    struct field_names fields = {request, json_new_object(request->arena)};
    map_each(snapshot_resources(request->snapshot, shapes_find(request->snapshot->shapes, agent_type.name)),
             add_form_fields, &fields);
    struct export *export = request->state = ARENA_NEW(request->arena, struct export);
    *export =
        (struct export){archive,
                        {text_equal(json_get_text(request->query, "locale"), "ru"), archive->timezone, fields.names},
                        audit_trail_take_over(request)};
    arena_on_free(request->arena, release, export);
    sheet_write_heading(&export->sheet, &export->text);
    export->job =
        (struct store_job){.arena = arena_new(), .run = write_audit_entry, .done = on_audited, .user = export};
    store_write(request->api->options.runtime->store, &export->job);
}
