#include "api/core/access.h"
#include "api/core/workspace.h"
#include "base/clock.h"
#include "base/embed.h"
#include "base/token.h"
#include "channel/channels.h"
#include "channel/kind.h"
#include "store/rows/channel_rows.h"

EMBED(messenger_schemas, "api/talk/messenger_routes.yaml");

enum { LINK_LIFE_MS = HOUR_MS };

/* Fails the request where there is none. */
static const struct channel *find_channel(struct request *request, const char *name)
{
    const struct channel *channel = channel_find(&request->snapshot->catalog, name);
    if (!channel)
        request_fail(request, error_new(request->arena, ERROR_NOT_FOUND, "there is no active channel of this name"));
    return channel;
}

static void on_heard(void *data, const char *answer, const struct error *error)
{
    struct request *request = data;
    if (error)
        request_fail(request, error);
    else
        exchange_respond(request->exchange, 200, "text/plain; charset=utf-8", slice_of(answer));
}

static void hear_webhook(struct request *request)
{
    const char *name = request_path_part(request, "name");
    struct error *error = workspace_enter_by_mark(request, &name);
    if (error) {
        request_fail(request, error);
        return;
    }
    const struct exchange *exchange = request->exchange;
    const struct channel *channel = find_channel(request, name);
    if (channel)
        channels_hear(request->api->options.channels, &(struct webhook){.arena = request->arena,
                                                                        .channel = channel,
                                                                        .method = exchange->method,
                                                                        .query = exchange->query,
                                                                        .headers = &exchange->headers,
                                                                        .body = exchange->body,
                                                                        .on_done = on_heard,
                                                                        .user = request});
}

static void store_link(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    const char *name = request_path_part(request, "name"), *url = NULL;
    const char *code = text_format(arena, "%.*s", LINK_CODE_LENGTH, token_new_secret(arena, LINK_CODE_PREFIX));
    struct channel_state_rows states = channel_states_list(transaction, name);
    const struct channel_kind *kind = channel_kind_find(json_get_text(request->path, "kind"));
    LIST_EACH (state, states.list)
        url = kind->link(arena, json_parse_or_null(arena, slice_of(state->account)), code);
    if (!url)
        transaction_fail(transaction, error_new(arena, ERROR_UNAVAILABLE, "the channel has not connected yet"));
    struct link_row link = {.digest = token_sha256(arena, slice_of(code)),
                            .channel = name,
                            .customer_id = json_to_text(arena, json_get(request->body, "customer_id")).data,
                            .expires_at = clock_now_ms() + LINK_LIFE_MS};
    channel_links_add(transaction, &link);
    request->state = json_new_object(arena);
    json_set_text(arena, request->state, "url", url);
    json_set_text(arena, request->state, "code", code);
    json_set_text(arena, request->state, "expires_at", clock_format_utc(arena, link.expires_at));
}

static void make_link(struct request *request)
{
    const struct channel *channel = find_channel(request, request_path_part(request, "name"));
    if (!channel)
        return;
    struct error *error = channel->kind->link ? access_check_agent(request, channel->agent)
                                              : error_new(request->arena, ERROR_INVALID, "a helpdesk has no links");
    json_set_text(request->arena, request->path, "kind", channel->kind->name);
    if (error)
        request_fail(request, error);
    else
        request_reply_from_store(request, store_write, store_link);
}

#define WEBHOOK "/v1/channels/{name}/webhook"

static const struct route routes[] = {
    {"POST", WEBHOOK, "For a platform: deliver updates, with the channel's secret or signature", hear_webhook,
     .needs_no_key = true, .is_raw = true, .changes_nothing = true, .max_body_bytes = 4 * API_MAX_BODY_BYTES},
    {"GET", WEBHOOK, "For WhatsApp: confirm the webhook's address", hear_webhook, .needs_no_key = true, .is_raw = true},
    {"POST", "/v1/channels/{name}/links", "Make a link that opens the bot as a customer", make_link,
     .scope = SCOPE_WRITE, .body = "NewChannelLink", .reply = "ChannelLink"},
};

const struct route_group messenger_routes = {routes, COUNT_OF(routes), messenger_schemas};
