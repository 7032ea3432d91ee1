#include "api/trials/trial.h"
#include "base/embed.h"
#include "conversation/context.h"
#include "conversation/view.h"
#include "hooks/delivery.h"

EMBED(hook_schemas, "api/admin/hook_routes.yaml");

static json *describe(struct arena *arena, const struct delivery_row *row)
{
    json *view = json_new_object(arena);
    json_set_text(arena, view, "id", row->id);
    json_set_text(arena, view, "hook", row->hook);
    json_set_text(arena, view, "event", row->event);
    json_set_text(arena, view, "conversation_id", row->conversation);
    json_set_text(arena, view, "status", row->status);
    json_set_integer(arena, view, "attempts", row->attempts);
    json_set_text(arena, view, "error", row->error);
    json_set_text(arena, view, "created_at", clock_format_utc(arena, row->created_at));
    if (text_equal(row->status, "pending"))
        json_set_text(arena, view, "next_attempt_at", clock_format_utc(arena, row->due_at));
    return view;
}

static void read_list(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    int64_t limit = json_get_integer(request->query, "limit");
    struct delivery_rows rows = deliveries_list(
        transaction, &(struct delivery_filter){.before_id = json_get_text(request->query, "before"),
                                               .conversation = json_get_text(request->query, "conversation_id"),
                                               .hook = json_get_text(request->query, "hook"),
                                               .status = json_get_text(request->query, "status"),
                                               .max_count = limit + 1});
    json *list = json_set_array(arena, request->state = json_new_object(arena), "deliveries");
    LIST_EACH (row, rows.list)
        request_add_to_page(request, list, describe(arena, row));
}

static void list_deliveries(struct request *request)
{
    request_reply_from_store(request, store_search, read_list);
}

static void reset(struct transaction *transaction, struct request *request, const char *status)
{
    const char *id = request_path_part(request, "delivery");
    bool is_reset = deliveries_reset(transaction, id, status, clock_now_ms());
    struct delivery_rows rows = deliveries_list(transaction, &(struct delivery_filter){.id = id, .max_count = 1});
    if (!rows.list.count)
        transaction_fail(transaction, error_new(request->arena, ERROR_NOT_FOUND, "there is no such delivery"));
    else if (!is_reset)
        transaction_fail(transaction,
                         error_new(request->arena, ERROR_CONFLICT, "it is being attempted; wait for the result"));
    else
        request->state = describe(request->arena, rows.list.items);
}

static void make_pending(struct transaction *transaction, void *request)
{
    reset(transaction, request, "pending");
}

static void make_delivered(struct transaction *transaction, void *request)
{
    reset(transaction, request, "delivered");
}

/* Writes run in order, so the outbox's own comes after this one. */
static void replay_delivery(struct request *request)
{
    struct outbox *outbox = request->api->options.outbox;
    request_reply_from_store(request, store_write, make_pending);
    outbox_wake(outbox);
}

static void resolve_delivery(struct request *request)
{
    request_reply_from_store(request, store_write, make_delivered);
}

static void on_attempted(void *data)
{
    struct request *request = data;
    const struct attempt *attempt = request->state;
    const struct error *error = attempt->error;
    json *reply = json_new_object(request->arena);
    json_set_boolean(request->arena, reply, "ok", !error);
    json_set(request->arena, reply, "error", error ? json_from_error(request->arena, error) : NULL);
    json_merge(request->arena, reply, attempt->trace);
    request_reply(request, 200, reply);
}

static void run_test(struct request *request, const void *hook)
{
    struct arena *arena = request->arena;
    const struct catalog *catalog = &request->snapshot->catalog;
    const json *customer_id = json_get(request->body, "customer_id");
    json *state = request->body, *event_data = json_new_object(arena);
    json_set_boolean(arena, state, "test", true);
    json_set_text(arena, state, "form_status", json_get(state, "fields") ? "complete" : NULL);
    json_set_text(arena, state, "submit_status", json_get(state, "fields") ? "succeeded" : NULL);
    json_remove(state, "config");
    struct conversation_row sample = {.id = "test",
                                      .agent = "test",
                                      .customer_id = customer_id ? json_to_text(arena, customer_id).data : NULL,
                                      .created_at = clock_now_ms(),
                                      .updated_at = clock_now_ms(),
                                      .state = json_print(arena, state)};
    json *conversation = view_summary(arena, &sample, false);
    json_set_array(arena, conversation, "messages");
    struct caller caller =
        delivery_caller(arena, context_caller(arena, settings_of(catalog), &sample, state), sample.agent, event_data);
    struct delivery_row *row = ARENA_NEW(arena, struct delivery_row);
    *row = delivery_new(arena, hook, sample.id, &caller);
    row->body = delivery_body(arena, row, conversation, event_data);
    struct attempt *attempt = request->state = ARENA_NEW(arena, struct attempt);
    *attempt = (struct attempt){
        arena, request->api->options.runtime, catalog, row, on_attempted, request, .wants_trace = true};
    attempt_start(attempt);
}

static void test_hook(struct request *request)
{
    trial_begin(request, hook_type.name, run_test);
}

#define DELIVERY "/v1/admin/deliveries/{delivery}"

static const struct route routes[] = {
    {"GET", "/v1/admin/deliveries", "List the hooks' deliveries, newest first", list_deliveries,
     .scope = SCOPE_ADMIN_READ, .query = "DeliveryQuery", .reply = "Deliveries"},
    {"POST", DELIVERY "/replay", "Attempt a delivery again", replay_delivery, .scope = SCOPE_ADMIN_WRITE,
     .reply = "Delivery"},
    {"POST", DELIVERY "/resolve", "Mark a delivery as delivered", resolve_delivery, .scope = SCOPE_ADMIN_WRITE,
     .reply = "Delivery"},
    {"POST", "/v1/admin/hooks/{name}/test", "Fire a hook once, for real, with a sample conversation", test_hook,
     .scope = SCOPE_ADMIN_WRITE, .body = "HookTest", .reply = "HookTestResult", .max_body_bytes = API_MAX_CONFIG_BYTES},
};

const struct route_group hook_routes = {routes, COUNT_OF(routes), hook_schemas};
