#include "channel/channel.h"

#include "base/embed.h"
#include "base/token.h"
#include "channel/kind.h"
#include "channel/text/markdown.h"
#include "conversation/handover/responder.h"
#include "lists.h"
#include "net/outbound.h"

EMBED(channel_schema, "channel/channel.yaml");

enum { WEBHOOK_SECRET_BYTES = 24 }; /* VK takes 50 characters */

#define X(name) extern const struct channel_kind name##_channel;
CHANNEL_KINDS(X)
#undef X

static const struct channel_kind *const kinds[] = {
#define X(name) &name##_channel,
    CHANNEL_KINDS(X)
#undef X
};

static bool kind_at(size_t index, const char **name, const char **schema)
{
    if (index >= COUNT_OF(kinds))
        return false;
    *name = kinds[index]->name;
    *schema = kinds[index]->schema;
    return true;
}

const struct channel_kind *channel_kind_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal(kinds[i]->name, name))
            return kinds[i];
    return NULL;
}

const struct channel *channel_find(const struct catalog *catalog, const char *name)
{
    const struct channel *channel = catalog->find(catalog, channel_type.name, name);
    return channel && channel->is_active ? channel : NULL;
}

static struct error *compile_connection(struct compilation *compilation, struct channel *channel)
{
    struct arena *arena = compilation->arena;
    const json *config = channel->config;
    struct error *errors = error_at(
        arena, outbound_compile_url(compilation, json_get_text(config, "base_url"), &channel->base_url), "base_url");
    if (channel->proxy)
        error_append(&errors,
                     error_at(arena, outbound_compile_url(compilation, channel->proxy, &(struct url){0}), "proxy"));
    error_append(&errors, outbound_compile_ca_file(compilation, config, &channel->ca_file));
    error_append(&errors, error_at(arena, header_check_value(arena, slice_of(channel->token)), "token"));
    return errors;
}

static struct error *check_agents(struct compilation *compilation, const struct channel *channel)
{
    struct arena *arena = compilation->arena;
    const json *unused;
    struct error *errors =
        channel->agent ? error_at(arena, responder_peek(compilation, channel->agent, &unused), "agent") : NULL;
    JSON_EACH (agent, json_get(channel->config, "agents")) {
        struct error *error = responder_peek(compilation, json_text(agent.value), &unused);
        error_append(&errors, error_at(arena, error_at_index(arena, error, agent.index), "agents"));
    }
    return errors;
}

static struct error *channel_compile(struct compilation *compilation, const json *config, const void **out)
{
    struct arena *arena = compilation->arena;
    struct channel *channel = ARENA_NEW(arena, struct channel);
    *channel = (struct channel){.name = compilation->name,
                                .kind = channel_kind_find(json_get_text(config, "kind")),
                                .config = config,
                                .agent = json_get_text(config, "agent"),
                                .token = slice_copy(arena, slice_trim(json_slice(json_get(config, "token")))),
                                .proxy = json_get_text(config, "proxy"),
                                .redactor = compilation->redactor,
                                .is_active = json_is_true(json_get(config, "active"))};
    *out = channel;
    struct slice digest = token_hmac_sha256(arena, slice_of(channel->token), slice_of("beseda webhook"));
    channel->webhook_secret = token_hex(arena, (struct slice){digest.data, WEBHOOK_SECRET_BYTES});
    struct redactor *redactor = ARENA_NEW(arena, struct redactor);
    redactor->parent = compilation->redactor;
    redactor_add(arena, redactor, channel->webhook_secret);
    channel->redactor = redactor;
    struct error *errors = compile_connection(compilation, channel);
    error_append(&errors, check_agents(compilation, channel));
    error_append(&errors, markdown_prepare(arena));
    return errors;
}

const struct resource_type channel_type = {
    .name = "channels",
    .singular = "channel",
    .schema = channel_schema,
    .kind_at = kind_at,
    .compile = channel_compile,
};
