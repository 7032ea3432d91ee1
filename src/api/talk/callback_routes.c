#include "api/core/access.h"
#include "base/clock.h"
#include "store/rows/callbacks.h"
#include "store/rows/calls.h"

#include <string.h>

static const char schemas[] =
    "CallbackQuery:\n"
    "  type: object\n"
    "  additionalProperties: false\n"
    "  properties:\n"
    "    after: {type: string, pattern: '^[0-9]{1,15}-', description: The `next` of the page before.}\n"
    "    limit: {type: integer, minimum: 1, maximum: 1000, default: 50}\n"
    "Callbacks:\n"
    "  type: object\n"
    "  required: [callbacks]\n"
    "  properties:\n"
    "    callbacks: {type: array, items: {type: object}}\n"
    "    next: {type: string}\n";

static void read_list(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    char *rest = text_copy(arena, json_get_text(request->query, "after"));
    struct callback_row after = {0};
    if (rest && text_to_integer(strsep(&rest, "-"), &after.due_at))
        after.conversation = rest;
    size_t limit = json_get_integer(request->query, "limit");
    struct callback_rows rows = callbacks_list(transaction, &after, access_agents_as_text(request), (int64_t)limit + 1);
    json *list = json_set_array(arena, request->state = json_new_object(arena), "callbacks");
    for (size_t i = 0; i < rows.list.count && i < limit; i++) {
        const struct callback_row *row = &rows.list.items[i];
        json_set_text(arena, json_push(arena, list, json_parse_or_null(arena, row->details)), "conversation_id",
                      row->conversation);
        if (rows.list.count > limit)
            json_set_text(arena, request->state, "next",
                          text_format(arena, "%lld-%s", (long long)row->due_at, row->conversation));
    }
}

static void list_callbacks(struct request *request)
{
    request_reply_from_store(request, store_search, read_list);
}

static void remove_callback(struct transaction *transaction, void *data)
{
    struct request *request = data;
    const char *conversation = request_path_part(request, "conversation");
    calls_cancel_callback(transaction, conversation, clock_now_ms());
    if (!callbacks_remove(transaction, conversation))
        transaction_fail(transaction, error_new(request->arena, ERROR_NOT_FOUND, "there is no such callback"));
    request->state = json_new_object(request->arena);
}

static void finish_callback(struct request *request)
{
    request_reply_from_store(request, store_write, remove_callback);
}

static const struct route routes[] = {
    {"GET", "/v1/callbacks", "List the callbacks that are still to be made, earliest first", list_callbacks,
     .scope = SCOPE_READ, .query = "CallbackQuery", .reply = "Callbacks"},
    {"POST", "/v1/conversations/{conversation}/callback/done", "Take a callback off the list", finish_callback,
     .scope = SCOPE_WRITE, .allows_operator = true},
};

const struct route_group callback_routes = {routes, COUNT_OF(routes), schemas};
