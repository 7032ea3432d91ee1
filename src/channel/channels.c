#include "channel/service.h"
#include "store/rows/workspace_rows.h"

static void on_event(struct dialog_observer *observer, struct turn *turn, const struct event *event)
{
    struct channels *channels = CONTAINER_OF(observer, struct channels, observer);
    if (state_get(turn->state, STATE_MESSENGER))
        replies_hear(channels, turn, event);
    if (channels->has_helpdesk)
        helpdesk_hear(channels, turn, event);
}

struct channels *channels_new(const struct tool_runtime *runtime, const struct catalog_source *catalogs,
                              struct dialog *dialog)
{
    struct arena *arena = arena_new();
    struct channels *channels = ARENA_NEW(arena, struct channels);
    *channels = (struct channels){.arena = arena,
                                  .runtime = runtime,
                                  .catalogs = catalogs,
                                  .dialog = dialog,
                                  .observer = {.on_event = on_event},
                                  .is_idle = true};
    TAILQ_INIT(&channels->asides);
    dialog_observe(dialog, &channels->observer);
    return channels;
}

static void notice_channel(void *data, const void *compiled)
{
    struct channels *channels = data;
    channels->has_helpdesk |= ((const struct channel *)compiled)->kind->is_helpdesk;
    if (channels->connections || channels->phase != CHANNELS_SERVING)
        return;
    channels->reception = reception_start(channels);
    channels->connections = connections_start(channels);
    sender_wake(channels);
}

void channels_review(struct channels *channels)
{
    const struct catalog *catalog = channels->catalogs->current(channels->catalogs);
    channels->has_helpdesk = false;
    catalog->each(catalog, channel_type.name, notice_channel, channels);
    if (channels->connections)
        connections_review(channels->connections);
}

void channels_serve(struct channels *channels, const char *public_url)
{
    channels->public_url = public_url;
    channels->phase = CHANNELS_SERVING;
    channels_review(channels);
}

void channels_drain(struct channels *channels)
{
    if (!channels)
        return;
    struct connections *connections = channels->connections;
    channels->phase = CHANNELS_STOPPING;
    channels->connections = NULL;
    connections_stop(connections);
}

struct aside {
    struct channels *channels;
    struct errand errand;
    TAILQ_ENTRY(aside) link;
};

static void end_aside(void *data)
{
    struct aside *aside = data;
    errand_cancel(&aside->errand);
    TAILQ_REMOVE(&aside->channels->asides, aside, link);
    arena_free(aside->errand.arena);
}

void channels_run_aside(struct channels *channels, const char *name, errand_step *first, const json *input)
{
    struct arena *arena = arena_new();
    struct aside *aside = ARENA_NEW(arena, struct aside);
    *aside = (struct aside){.channels = channels,
                            .errand = {.arena = arena,
                                       .fetcher = channels->runtime->fetcher,
                                       .channel = channels_keep(channels, arena, name),
                                       .input = json_clone(arena, input),
                                       .on_done = end_aside,
                                       .user = aside}};
    TAILQ_INSERT_TAIL(&channels->asides, aside, link);
    errand_start(&aside->errand, aside->errand.channel ? first : NULL);
}

void channels_free(struct channels *channels)
{
    if (!channels)
        return;
    reception_stop(channels->reception);
    for (struct aside *aside = TAILQ_FIRST(&channels->asides), *next; aside; aside = next) {
        next = TAILQ_NEXT(aside, link);
        end_aside(aside);
    }
    if (channels->sender)
        work_queue_stop(channels->sender);
    arena_free(channels->arena);
}

void channels_hold(struct channels *channels)
{
    channels->busy_count++;
    channels->is_idle = false;
}

void channels_let_go(struct channels *channels)
{
    channels->is_idle = !--channels->busy_count;
}

static void release_catalog(void *data)
{
    const struct catalog *catalog = data;
    catalog->unref(catalog);
}

const struct channel *channels_keep(struct channels *channels, struct arena *arena, const char *name)
{
    const struct catalog *catalog = channels->catalogs->current(channels->catalogs);
    catalog->ref(catalog);
    arena_on_free(arena, release_catalog, (void *)catalog);
    return channel_find(catalog, name);
}

const char *channels_webhook_url(struct arena *arena, const struct channels *channels, const struct channel *channel)
{
    const char *mode = json_get_text(channel->config, "mode");
    /* What cannot poll may still be near enough to reach the address that the server listens on. */
    bool must = !channel->kind->poll || text_equal(mode, "webhook");
    const char *base = must ? channels->runtime->public_url : mode ? NULL : channels->public_url;
    return base ? text_format(arena, "%s/v1/channels/%s/webhook", base,
                              workspace_marked(arena, channels->runtime->store, channel->name))
                : NULL;
}

struct hearing {
    struct channels *channels;
    struct webhook webhook;
    struct errand errand;
    struct receipt receipt;
};

static void finish_hearing(void *data, const struct error *error)
{
    const struct hearing *hearing = data;
    channels_let_go(hearing->channels);
    hearing->webhook.on_done(hearing->webhook.user, json_get_text(hearing->errand.output, "answer"), error);
}

static void on_heard(void *data)
{
    struct hearing *hearing = data;
    const struct errand *errand = &hearing->errand;
    const json *updates = json_get(errand->output, "updates");
    if (errand->fault) {
        finish_hearing(hearing,
                       error_new(errand->arena, errand->fault == FAULT_TOKEN ? ERROR_UNAUTHORIZED : ERROR_UNAVAILABLE,
                                 "%s", errand->error));
    } else if (!updates) {
        finish_hearing(hearing, NULL);
    } else if (hearing->channels->phase != CHANNELS_SERVING) {
        finish_hearing(hearing,
                       error_new(errand->arena, ERROR_UNAVAILABLE, "the server is stopping; try again shortly"));
    } else {
        hearing->receipt = (struct receipt){.arena = errand->arena,
                                            .channel = errand->channel,
                                            .updates = updates,
                                            .on_stored = finish_hearing,
                                            .user = hearing};
        reception_receive(hearing->channels, &hearing->receipt);
    }
}

void channels_hear(struct channels *channels, const struct webhook *webhook)
{
    struct arena *arena = webhook->arena;
    struct hearing *hearing = ARENA_NEW(arena, struct hearing);
    json *input = json_new_object(arena);
    json_set_text(arena, input, "method", webhook->method);
    json_set_text(arena, input, "query", webhook->query);
    *hearing = (struct hearing){.channels = channels,
                                .webhook = *webhook,
                                .errand = {.arena = arena,
                                           .fetcher = channels->runtime->fetcher,
                                           .channel = webhook->channel,
                                           .input = input,
                                           .bytes = webhook->body,
                                           .headers = webhook->headers,
                                           .on_done = on_heard,
                                           .user = hearing}};
    channels_hold(channels);
    errand_start(&hearing->errand, webhook->channel->kind->hear);
}
