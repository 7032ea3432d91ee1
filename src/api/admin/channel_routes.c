#include "api/trials/trial.h"
#include "base/clock.h"
#include "base/embed.h"
#include "channel/channels.h"
#include "channel/kind.h"
#include "store/rows/channel_rows.h"

EMBED(channel_schemas, "api/admin/channel_routes.yaml");

/* On the loop, and before the store is read: what only the project knows. */
static void describe_channel(void *data, const void *compiled)
{
    struct request *request = data;
    const struct channel *channel = compiled;
    struct arena *arena = request->arena;
    json *view = json_push(arena, json_get(request->state, "channels"), json_new_object(arena));
    json_set_text(arena, view, "name", channel->name);
    json_set_text(arena, view, "kind", channel->kind->name);
    json_set_text(arena, view, "state", channel->is_active ? "starting" : "off");
    json_set_text(arena, view, "webhook_url", channels_webhook_url(arena, request->api->options.channels, channel));
}

static void read_states(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    struct map *stored = map_new(arena);
    struct channel_state_rows rows = channel_states_list(transaction, NULL);
    LIST_EACH (row, rows.list)
        map_put(stored, row->channel, row);
    JSON_EACH (view, json_get(request->state, "channels")) {
        const struct channel_state_row *row = map_get(stored, json_get_text(view.value, "name"));
        if (!row || text_equal(json_get_text(view.value, "state"), "off"))
            continue;
        json_set_text(arena, view.value, "state", row->is_failing ? "failed" : row->state);
        json_set(arena, view.value, "account", json_parse_or_null(arena, slice_of(row->account)));
        if (json_set_text(arena, view.value, "error", row->error))
            json_set_text(arena, view.value, "error_at", clock_format_utc(arena, row->error_at));
    }
}

static void list_states(struct request *request)
{
    const struct catalog *catalog = &request->snapshot->catalog;
    json_set_array(request->arena, request->state = json_new_object(request->arena), "channels");
    catalog->each(catalog, channel_type.name, describe_channel, request);
    request_reply_from_store(request, store_read, read_states);
}

static void on_identified(void *data)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    const struct errand *errand = request->state;
    json *reply = json_new_object(arena);
    json_set_boolean(arena, reply, "ok", !errand->fault);
    enum error_code code = errand->fault == FAULT_TOKEN ? ERROR_UNAUTHORIZED
                           : errand->status             ? ERROR_HTTP_STATUS
                                                        : ERROR_NETWORK;
    if (errand->fault)
        json_set(arena, reply, "error", json_from_error(arena, error_new(arena, code, "%s", errand->error)));
    else
        json_set(arena, reply, "account", errand->output);
    request_reply(request, 200, reply);
}

static void run_test(struct request *request, const void *compiled)
{
    const struct channel *channel = compiled;
    struct errand *errand = request->state = ARENA_NEW(request->arena, struct errand);
    *errand = (struct errand){.arena = request->arena,
                              .fetcher = request->api->options.runtime->fetcher,
                              .channel = channel,
                              .on_done = on_identified,
                              .user = request};
    errand_start(errand, channel->kind->identify);
}

static void test_channel(struct request *request)
{
    trial_begin(request, channel_type.name, run_test);
}

static const struct route routes[] = {
    {"GET", "/v1/admin/channel-states", "Show each channel's state and last error", list_states,
     .scope = SCOPE_ADMIN_READ, .reply = "ChannelStates"},
    {"POST", "/v1/admin/channels/{name}/test", "Ask a channel's platform whose token it is", test_channel,
     .scope = SCOPE_ADMIN_WRITE, .changes_nothing = true, .body = "ChannelTest", .reply = "ChannelTestResult",
     .max_body_bytes = API_MAX_CONFIG_BYTES},
};

const struct route_group channel_routes = {routes, COUNT_OF(routes), channel_schemas};
