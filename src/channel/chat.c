/* Keeps a chat's updates in order while they wait for their user's rate, their album and their files. */
#include "channel/chat.h"

#include "base/clock.h"
#include "net/rate_limit.h"

#include <sodium.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_WAITING_UPDATES = 200,
    MAX_SUBMITTED = DIALOG_MAX_WAITING_INPUTS - 4, /* the rest is room for operators */
    MAX_HELD_FILE_BYTES = 2 * ATTACHMENT_MAX_BYTES,
    DOWNLOAD_ATTEMPTS = 4,
    ALBUM_PAUSE_MS = 700,
    QUICK_ANSWER_MS = 200, /* typing would arrive after such an answer, and then stay for seconds */
    MISSING_CHANNEL_PAUSE_MS = 5 * SECOND_MS,
};

struct chats {
    struct channels *channels;
    struct map by_key;
    struct rate_limits *rates;
};

struct chats *chats_new(struct channels *channels)
{
    struct chats *chats = ARENA_NEW(channels->arena, struct chats);
    *chats = (struct chats){.channels = channels, .rates = rate_limits_new(channels->arena)};
    return chats;
}

static const struct catalog *catalog_of(const struct chat *chat)
{
    return chat->channels->catalogs->current(chat->channels->catalogs);
}

const struct channel *chat_channel(const struct chat *chat)
{
    return channel_find(catalog_of(chat), chat->channel);
}

static void chat_free(struct chat *chat)
{
    for (struct update *update = TAILQ_FIRST(&chat->updates), *next; update; update = next) {
        next = TAILQ_NEXT(update, link);
        errand_cancel(&update->download);
        arena_free(update->arena);
    }
    task_cancel(&chat->next_step);
    timer_close(&chat->pause);
    timer_close(&chat->typing);
    arena_free(chat->arena);
}

static void end_pause(void *data)
{
    struct chat *chat = data;
    chat->is_paused = false;
    chat_review(chat);
}

void chat_pause(struct chat *chat, int64_t pause_ms)
{
    chat->is_paused = true;
    timer_start(&chat->pause, chat->channels->runtime->loop, pause_ms, end_pause, chat);
}

static void keep_typing(void *data)
{
    struct chat *chat = data;
    const struct channel *channel = chat_channel(chat);
    const struct update *update = TAILQ_FIRST(&chat->updates);
    chat->is_typing = channel && channel->kind->show_typing && chat->submitted_count && json_get(update->data, "chat");
    if (!chat->is_typing)
        return;
    channels_run_aside(chat->channels, chat->channel, channel->kind->show_typing, update->data);
    timer_start(&chat->typing, chat->channels->runtime->loop, channel->kind->typing_lasts_ms, keep_typing, chat);
}

void chat_show_typing(struct chat *chat)
{
    if (!chat->is_typing)
        timer_start(&chat->typing, chat->channels->runtime->loop, QUICK_ANSWER_MS, keep_typing, chat);
    chat->is_typing = true;
}

void update_forget(struct update *update)
{
    struct chat *chat = update->chat;
    LIST_EACH (file, update->files)
        chat->file_bytes -= file->bytes.length;
    TAILQ_REMOVE(&chat->updates, update, link);
    chat->update_count--;
    arena_free(update->arena);
    chat_review(chat);
}

static void write_drop(struct transaction *transaction, void *data)
{
    const struct update *update = data;
    channel_updates_take(transaction, update->chat->channel, update->id);
    replies_store(transaction, &update->notice);
}

static void on_dropped(void *data, struct error *error)
{
    struct update *update = data;
    struct chat *chat = update->chat;
    chat->submitted_count--;
    update->is_submitted = false;
    channels_let_go(chat->channels);
    if (error && error->code != ERROR_CONFLICT) {
        chat_pause(chat, SECOND_MS);
        return;
    }
    if (update->notice.list.count)
        sender_wake(chat->channels);
    update_forget(update);
}

void update_drop(struct update *update, const char *words)
{
    struct chat *chat = update->chat;
    const struct channel *channel = chat_channel(chat);
    if (words && channel) {
        bool is_helpdesk = channel->kind->is_helpdesk;
        json *common = json_new_object(update->arena);
        json_set_text(update->arena, common, "role", is_helpdesk ? "note" : NULL);
        replies_compose(update->arena,
                        &(struct outgoing){.kind = channel->kind,
                                           .channel = chat->channel,
                                           .chat = is_helpdesk ? chat->key : json_get_text(update->data, "chat"),
                                           .common = common,
                                           .text.text = slice_of(words)},
                        &update->notice);
    }
    update->type = UPDATE_IGNORED;
    update->is_submitted = true;
    chat->submitted_count++;
    update->job = (struct store_job){
        .arena = update->arena, .run = write_drop, .done = on_dropped, .user = update, .is_concurrent = true};
    channels_hold(chat->channels);
    store_write(chat->channels->runtime->store, &update->job);
}

static void keep_row(struct chat *chat, const struct chat_row *row)
{
    chat->is_known = true;
    chat->row = (struct chat_row){.channel = chat->channel,
                                  .chat = chat->key,
                                  .conversation = text_copy(chat->arena, row->conversation),
                                  .customer_id = text_copy(chat->arena, row->customer_id),
                                  .phone_number = text_copy(chat->arena, row->phone_number),
                                  .is_open = row->is_open,
                                  .has_operator = row->has_operator};
}

static void read_row(struct transaction *transaction, void *data)
{
    struct chat *chat = data;
    chat->loaded = channel_chats_get(transaction, chat->channel, chat->key);
}

static void on_row_read(void *data, struct error *error)
{
    struct chat *chat = data;
    chat->is_busy = false;
    if (error)
        chat_pause(chat, SECOND_MS);
    else
        keep_row(chat, &chat->loaded);
    arena_free(chat->load.arena);
    channels_let_go(chat->channels);
    chat_review(chat);
}

static void load_row(struct chat *chat)
{
    chat->is_busy = true;
    chat->load = (struct store_job){.arena = arena_new(), .run = read_row, .done = on_row_read, .user = chat};
    channels_hold(chat->channels);
    store_read(chat->channels->runtime->store, &chat->load);
}

static const json *next_file(const struct update *update)
{
    bool wants_more = update->files.count < ATTACHMENTS_PER_MESSAGE && update->type != UPDATE_IGNORED;
    return wants_more ? json_at(json_get(update->data, "files"), update->files.count) : NULL;
}

static void add_file(struct update *update, struct slice bytes, const char *problem)
{
    const json *file = next_file(update);
    LIST_PUSH(update->arena, update->files,
              (struct incoming_file){.name = json_get_text(file, "name"),
                                     .media_type = json_get_text(file, "media_type"),
                                     .bytes = bytes,
                                     .problem = problem});
    update->chat->file_bytes += bytes.length;
    update->failures = 0;
    chat_review(update->chat);
}

static const char too_large[] = "it is larger than 20 MB";

static void on_downloaded(void *data)
{
    struct update *update = data;
    const struct errand *download = &update->download;
    update->chat->is_busy = false;
    if (download->fault == FAULT_PASSING && ++update->failures < DOWNLOAD_ATTEMPTS)
        chat_pause(update->chat, (int64_t)update->failures * SECOND_MS);
    else if (download->fault)
        add_file(update, (struct slice){0},
                 download->fault == FAULT_TOO_LARGE ? too_large : "it could not be downloaded");
    else
        add_file(update, download->bytes, NULL);
}

static void fetch_file(struct update *update)
{
    struct chat *chat = update->chat;
    const json *file = next_file(update);
    if (json_get_integer(file, "size") > ATTACHMENT_MAX_BYTES || chat->file_bytes > 2 * MAX_HELD_FILE_BYTES) {
        add_file(update, (struct slice){0},
                 json_get_integer(file, "size") > ATTACHMENT_MAX_BYTES ? too_large : "it came with too much else");
        return;
    }
    chat->is_busy = true;
    update->download = (struct errand){.arena = update->arena,
                                       .fetcher = chat->channels->runtime->fetcher,
                                       .channel = channels_keep(chat->channels, update->arena, chat->channel),
                                       .input = file,
                                       .on_done = on_downloaded,
                                       .user = update};
    errand_start(&update->download, update->download.channel->kind->download);
}

/* An album's pictures are all fetched first, so that they wait together and get one answer. */
static struct update *find_unfetched(struct update *update)
{
    const char *album = json_get_text(update->data, "album");
    for (struct update *each = update; each; each = TAILQ_NEXT(each, link)) {
        if (next_file(each))
            return each;
        const struct update *next = TAILQ_NEXT(each, link);
        if (!next || !text_equal(album, json_get_text(next->data, "album")) ||
            each->chat->file_bytes > MAX_HELD_FILE_BYTES)
            break;
    }
    return NULL;
}

/* One who writes too fast is made to wait, and loses nothing. */
static int64_t wait_for_rate(const struct update *update, const struct channel *channel)
{
    const struct chat *chat = update->chat;
    if (update->type != UPDATE_MESSAGE && update->type != UPDATE_START && update->type != UPDATE_PRESS)
        return 0;
    const char *user = update_user(update, channel),
               *limit = update->type == UPDATE_START ? "conversations" : "messages";
    struct address address;
    crypto_generichash(address.bytes, sizeof address.bytes, (const unsigned char *)user, strlen(user), NULL, 0);
    return rate_limits_take(chat->chats->rates, limit, &address,
                            settings_guest_limit(settings_of(catalog_of(chat)), limit),
                            loop_now_ms(chat->channels->runtime->loop));
}

static bool advance(struct update *update)
{
    struct chat *chat = update->chat;
    const struct channel *channel = chat_channel(chat);
    bool needs_channel = update->type != UPDATE_UNDELIVERED && update->type != UPDATE_UNANSWERED;
    bool has_changed_kind =
        channel && needs_channel && !text_equal(json_get_text(update->data, "kind"), channel->kind->name);
    if (update->type == UPDATE_IGNORED || has_changed_kind ||
        (!channel && clock_now_ms() > update->received_at + DAY_MS)) {
        update_drop(update, NULL);
        return true;
    }
    int64_t wait_ms = !channel                         ? needs_channel * MISSING_CHANNEL_PAUSE_MS
                      : update->progress == UPDATE_NEW ? wait_for_rate(update, channel)
                                                       : 0;
    if (wait_ms) {
        chat_pause(chat, wait_ms);
        return false;
    }
    update->progress = MAX(update->progress, UPDATE_ADMITTED);
    struct update *unfetched = find_unfetched(update);
    if (unfetched && (!chat->submitted_count || chat->file_bytes <= MAX_HELD_FILE_BYTES))
        fetch_file(unfetched);
    return !unfetched && update_submit(update, channel);
}

static void take_next_step(void *data)
{
    struct chat *chat = data;
    if (!chat->submitted_count) {
        timer_stop(&chat->typing);
        chat->is_typing = false;
    }
    if (TAILQ_EMPTY(&chat->updates)) {
        map_remove(&chat->chats->by_key, chat->map_key);
        chat_free(chat);
        return;
    }
    if (chat->is_busy || chat->is_paused || chat->channels->phase != CHANNELS_SERVING)
        return;
    if (!chat->is_known) {
        if (!chat->submitted_count)
            load_row(chat);
        return;
    }
    struct update *update;
    TAILQ_FOREACH (update, &chat->updates, link)
        if (!update->is_submitted && (chat->submitted_count >= MAX_SUBMITTED || !advance(update)))
            return;
}

void chat_review(struct chat *chat)
{
    task_defer(&chat->next_step, chat->channels->runtime->loop, take_next_step, chat);
}

static struct chat *open_chat(struct chats *chats, const struct arrival *arrival)
{
    struct arena *arena = arena_new();
    const char *map_key = text_format(arena, "%s %s", arrival->update.channel, arrival->update.chat);
    struct chat *chat = map_get(&chats->by_key, map_key);
    if (chat) {
        arena_free(arena);
        return chat;
    }
    chat = ARENA_NEW(arena, struct chat);
    *chat = (struct chat){.arena = arena,
                          .chats = chats,
                          .channels = chats->channels,
                          .channel = text_copy(arena, arrival->update.channel),
                          .key = text_copy(arena, arrival->update.chat),
                          .map_key = map_key};
    TAILQ_INIT(&chat->updates);
    if (arrival->chat.channel)
        keep_row(chat, &arrival->chat);
    map_put(&chats->by_key, map_key, chat);
    return chat;
}

static enum update_type type_named(const char *name)
{
    static const char *const names[] = {
        [UPDATE_MESSAGE] = "message",         [UPDATE_START] = "start",           [UPDATE_PRESS] = "press",
        [UPDATE_UNDELIVERED] = "undelivered", [UPDATE_UNANSWERED] = "unanswered", [UPDATE_OPERATOR] = "operator",
        [UPDATE_RESOLVED] = "resolved"};
    for (size_t type = 0; type < COUNT_OF(names); type++)
        if (text_equal(name, names[type]))
            return type;
    return text_equal(name, "link") ? UPDATE_START : UPDATE_IGNORED;
}

void chats_accept(struct chats *chats, const struct arrival *arrival)
{
    struct chat *chat = open_chat(chats, arrival);
    struct update *update;
    TAILQ_FOREACH (update, &chat->updates, link)
        if (text_equal(update->id, arrival->update.id))
            return;
    struct arena *arena = arena_new();
    json *data = json_parse_or_null(arena, arrival->update.body);
    update = ARENA_NEW(arena, struct update);
    *update = (struct update){.arena = arena,
                              .chat = chat,
                              .id = text_copy(arena, arrival->update.id),
                              .received_at = arrival->update.place / 1000,
                              .data = data,
                              .type = chat->update_count < MAX_WAITING_UPDATES ? type_named(json_get_text(data, "type"))
                                                                               : UPDATE_IGNORED};
    TAILQ_INSERT_TAIL(&chat->updates, update, link);
    chat->update_count++;
    if (json_get(data, "album"))
        chat_pause(chat, ALBUM_PAUSE_MS);
    chat_review(chat);
}

static void free_each([[maybe_unused]] void *user, [[maybe_unused]] const char *key, void *chat)
{
    chat_free(chat);
}

void chats_free(struct chats *chats)
{
    map_each(&chats->by_key, free_each, NULL);
    map_clear(&chats->by_key);
}
