/* Telegram's Bot API. */
#include "channel/kind.h"

#include "base/clock.h"
#include "base/embed.h"

#include <stdlib.h>
#include <string.h>

EMBED(telegram_schema, "channel/telegram/telegram.yaml");

static const char *method_url(const struct errand *errand, const char *method)
{
    return errand_url(errand, "/bot%s/%s", errand->channel->token, method);
}

static void call(struct errand *errand, const char *method, const json *body, errand_step *then)
{
    errand_ask(errand, (struct errand_request){.url = method_url(errand, method), .body = body}, then);
}

static const json *result_of(const struct errand *errand)
{
    return json_get(errand->reply, "result");
}

static void judge(struct errand *errand)
{
    const char *words = json_get_text(errand->reply, "description");
    if (json_is_true(json_get(errand->reply, "ok")))
        return;
    if (json_pointer(errand->reply, "/parameters/retry_after"))
        errand->retry_after_ms =
            (int64_t)json_number(json_pointer(errand->reply, "/parameters/retry_after")) * SECOND_MS;
    /* A token of the wrong shape makes the address itself unknown. */
    if (errand->status == 404 && errand->reply && errand->role != ROLE_DOWNLOADS)
        errand->status = 401;
    if (errand->status == 403 && words)
        errand_fail(errand, FAULT_CLOSED, "Telegram takes no messages for this chat (%s)", words);
    else if (errand->status == 409 && words)
        errand_fail(errand, FAULT_PASSING, "another program is using this bot's token (%s)", words);
    else if (words && strstr(words, "file is too big"))
        errand_fail(errand, FAULT_TOO_LARGE, "%s", words);
    else
        errand_fail_by_status(errand, words);
}

static void read_account(struct errand *errand)
{
    json_set_text(errand->arena, errand->output, "id", errand_id(errand, json_get(result_of(errand), "id")));
    json_set(errand->arena, errand->output, "name", json_get(result_of(errand), "first_name"));
    json_set(errand->arena, errand->output, "username", json_get(result_of(errand), "username"));
}

static void identify(struct errand *errand)
{
    call(errand, "getMe", json_new_object(errand->arena), read_account);
}

static const char *link_to(struct arena *arena, const json *account, const char *payload)
{
    const char *username = json_get_text(account, "username");
    return username ? text_format(arena, "https://t.me/%s?start=%s", username, payload) : NULL;
}

/* Telegram remembers the list that an earlier program has asked for. */
static json *new_subscription(struct arena *arena)
{
    json *body = json_new_object(arena);
    json_set(arena, body, "allowed_updates",
             json_new_raw(arena, slice_of("[\"message\",\"edited_message\",\"callback_query\"]")));
    return body;
}

static void subscribe(struct errand *errand)
{
    struct arena *arena = errand->arena;
    json *body = new_subscription(arena);
    json_set_text(arena, body, "secret_token", errand->channel->webhook_secret);
    if (json_set(arena, body, "url", json_get(errand->input, "url")))
        call(errand, "setWebhook", body, NULL);
    else
        call(errand, "deleteWebhook", json_new_object(arena), NULL);
}

static void read_files(struct errand *errand, json *update, const json *message)
{
    static const struct {
        const char *key, *name;
    } kinds[] = {{"photo", "photo.jpg"}, {"voice", "voice.ogg"},      {"audio", "audio"},
                 {"video", "video.mp4"}, {"video_note", "video.mp4"}, {"document", "file"}};
    struct arena *arena = errand->arena;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const json *given = json_get(message, kinds[i].key);
        if (json_is_array(given)) /* a photo's sizes, of which the last is the largest */
            given = json_at(given, json_count(given) - 1);
        if (!json_get(given, "file_id"))
            continue;
        const json *name = json_get(given, "file_name");
        json *file = update_add_file(errand, update, name ? name : json_new_text(arena, kinds[i].name),
                                     json_get(given, "file_size"));
        json_set(arena, file, "id", json_get(given, "file_id"));
        json_set(arena, file, "media_type", json_get(given, "mime_type"));
    }
    json_set(arena, update, "album", json_get(message, "media_group_id"));
}

static void read_extras(struct errand *errand, json *update, const json *message)
{
    const json *contact = json_get(message, "contact"), *place = json_get(message, "location");
    if (contact)
        update_set_contact(errand, update, json_get_text(contact, "first_name"), json_get_text(contact, "phone_number"),
                           json_equal(json_get(contact, "user_id"), json_pointer(message, "/from/id")) &&
                               !json_get(message, "forward_origin"));
    if (place)
        update_add_location(errand, update, json_get(place, "latitude"), json_get(place, "longitude"));
    if (json_get(message, "venue"))
        update_add_note(errand, update, "place",
                        text_format(errand->arena, "%s, %s", json_slice(json_pointer(message, "/venue/title")).data,
                                    json_slice(json_pointer(message, "/venue/address")).data));
    if (json_get(message, "sticker"))
        update_add_note(errand, update, "sticker", json_text(json_pointer(message, "/sticker/emoji")));
}

/* The user may have marked a part of the message that they reply to. */
static const char *quote_of(const json *message)
{
    static const char *const places[] = {"/quote/text", "/reply_to_message/text", "/reply_to_message/caption"};
    const char *quote = NULL;
    for (size_t i = 0; !quote && i < COUNT_OF(places); i++)
        quote = json_text(json_pointer(message, places[i]));
    return quote;
}

static json *add_update(struct errand *errand, const char *type, const char *id, const json *chat, const json *from)
{
    json *update =
        update_add(errand, (struct update_head){.type = type,
                                                .id = id,
                                                .chat = json_get(chat, "id"),
                                                .user = json_get(from, "id"),
                                                .is_group = !text_equal(json_get_text(chat, "type"), "private")});
    update_set_profile(errand, update, json_get(from, "first_name"), json_get(from, "last_name"),
                       json_get(from, "username"), json_get(from, "language_code"));
    return update;
}

static void read_message(struct errand *errand, const char *id, const json *message, bool is_edit)
{
    struct arena *arena = errand->arena;
    const json *from = json_get(message, "from"), *written = json_get(message, "text");
    const char *text = json_text(written ? written : json_get(message, "caption"));
    /* A live location moves by edits. */
    if (json_is_true(json_get(from, "is_bot")) || (is_edit && !text))
        return;
    bool is_start = !is_edit && written && text_starts_with(text, "/start") && strchr(" @", text[strlen("/start")]);
    json *update = add_update(errand, is_start ? "start" : "message", id, json_get(message, "chat"), from);
    if (is_start) {
        const char *space = strchr(text, ' ');
        json_set_text(arena, update, "payload", space ? space + 1 : NULL);
        return;
    }
    json_set_text(arena, update, "text", text);
    update_set_written_at(errand, update, json_get(message, "date"), SECOND_MS);
    if (is_edit) {
        json_set_boolean(arena, update, "is_edit", true);
        return;
    }
    json_set_text(arena, update, "quote", quote_of(message));
    /* The address of a link that is hidden behind words is not in the text. */
    JSON_EACH (entity, json_get(message, written ? "entities" : "caption_entities"))
        if (json_get_text(entity.value, "url"))
            update_add_note(errand, update, "link", json_get_text(entity.value, "url"));
    read_files(errand, update, message);
    read_extras(errand, update, message);
}

static void read_update(struct errand *errand, const json *given)
{
    struct arena *arena = errand->arena;
    const char *token = errand->channel->token;
    /* Each bot counts its updates by itself, and its token begins with its id. */
    const char *id =
        text_format(arena, "%lld:%lld", strtoll(token, NULL, 10), (long long)json_get_integer(given, "update_id"));
    const json *press = json_get(given, "callback_query");
    if (press) {
        json *update = add_update(errand, "press", id, json_pointer(press, "/message/chat"), json_get(press, "from"));
        json_set(arena, update, "data", json_get(press, "data"));
        json_set(arena, update, "query_id", json_get(press, "id"));
        json_set(arena, update, "message_id", json_pointer(press, "/message/message_id"));
    } else if (json_get(given, "message")) {
        read_message(errand, id, json_get(given, "message"), false);
    } else if (json_get(given, "edited_message")) {
        read_message(errand, id, json_get(given, "edited_message"), true);
    }
}

/* After a quiet week ids begin again at random, so an offset is used only to confirm the updates just before it. */
static void read_updates(struct errand *errand)
{
    json_set_text(errand->arena, errand->output, "cursor", "0");
    JSON_EACH (update, result_of(errand)) {
        read_update(errand, update.value);
        json_set_text(
            errand->arena, errand->output, "cursor",
            text_format(errand->arena, "%llu", (unsigned long long)json_get_integer(update.value, "update_id") + 1));
    }
}

static void poll_updates(struct errand *errand)
{
    json *body = new_subscription(errand->arena);
    int64_t offset = 0;
    json_set_integer(errand->arena, body, "timeout", POLL_SECONDS);
    if (json_get(errand->input, "cursor") && text_to_integer(json_get_text(errand->input, "cursor"), &offset) && offset)
        json_set_integer(errand->arena, body, "offset", offset);
    errand_ask(errand,
               (struct errand_request){.url = method_url(errand, "getUpdates"), .body = body, .role = ROLE_POLLS},
               read_updates);
}

static void hear(struct errand *errand)
{
    if (webhook_has_secret(errand, headers_get(errand->headers, "X-Telegram-Bot-Api-Secret-Token")))
        read_update(errand, json_parse_or_null(errand->arena, errand->bytes));
}

/* Styles go beside the text as entities, so nothing in it is ever read as markup. */
static void write_text(struct arena *arena, const struct rich_text *text, json *piece)
{
    static const char *const types[] = {
        [STYLE_BOLD] = "bold", [STYLE_ITALIC] = "italic",  [STYLE_STRIKE] = "strikethrough",
        [STYLE_CODE] = "code", [STYLE_CODE_BLOCK] = "pre", [STYLE_LINK] = "text_link"};
    const char *start = text->text.data;
    json_set_text(arena, piece, "text", slice_copy(arena, text->text));
    json_remove(piece, "entities");
    json *entities = text->marks.count ? json_set_array(arena, piece, "entities") : NULL;
    LIST_EACH (mark, text->marks) {
        json *entity = json_push(arena, entities, json_new_object(arena));
        json_set_text(arena, entity, "type", types[mark->style]);
        json_set_integer(arena, entity, "offset", (int64_t)text_count_units((struct slice){start, mark->from}));
        json_set_integer(arena, entity, "length",
                         (int64_t)text_count_units((struct slice){start + mark->from, mark->to - mark->from}));
        json_set_text(arena, entity, "url", mark->url);
    }
}

static json *to_chat(const struct errand *errand)
{
    json *body = json_new_object(errand->arena);
    int64_t chat = 0;
    text_to_integer(json_get_text(errand->input, "chat"), &chat);
    json_set_integer(errand->arena, body, "chat_id", chat);
    return body;
}

/* Only the keyboard under the input field can ask for a contact. Its other buttons send their own words. */
static json *make_keyboard(struct arena *arena, const json *buttons)
{
    bool asks_contact = false;
    JSON_EACH (button, buttons)
        asks_contact |= json_get(button.value, "asks_contact") != NULL;
    json *markup = json_new_object(arena),
         *rows = json_set_array(arena, markup, asks_contact ? "keyboard" : "inline_keyboard");
    JSON_EACH (button, buttons) {
        json *key = json_push(arena, json_push(arena, rows, json_new_array(arena)), json_new_object(arena));
        json_set(arena, key, "text", json_get(button.value, "text"));
        json_set(arena, key, "request_contact", json_get(button.value, "asks_contact"));
        json_set(arena, key, "callback_data", asks_contact ? NULL : json_get(button.value, "data"));
        json_set(arena, key, "url", asks_contact ? NULL : json_get(button.value, "url"));
    }
    if (asks_contact) {
        json_set_boolean(arena, markup, "one_time_keyboard", true);
        json_set_boolean(arena, markup, "resize_keyboard", true);
    }
    return markup;
}

static void send_text(struct errand *errand)
{
    struct arena *arena = errand->arena;
    const json *buttons = json_get(errand->input, "buttons");
    json *body = to_chat(errand);
    json_set(arena, body, "text", json_get(errand->input, "text"));
    json_set(arena, body, "entities", json_get(errand->input, "entities"));
    json_set(arena, body, "reply_markup", buttons ? make_keyboard(arena, buttons) : NULL);
    errand_ask(errand,
               (struct errand_request){.url = method_url(errand, "sendMessage"), .body = body, .role = ROLE_DELIVERS},
               NULL);
}

static void send_file(struct errand *errand)
{
    bool is_photo = piece_is_photo(errand->input);
    errand_ask(errand,
               (struct errand_request){.url = method_url(errand, is_photo ? "sendPhoto" : "sendDocument"),
                                       .form = to_chat(errand),
                                       .file = errand_file(errand, is_photo ? "photo" : "document"),
                                       .role = ROLE_DELIVERS},
               NULL);
}

static void download_by_path(struct errand *errand)
{
    const char *path = json_get_text(result_of(errand), "file_path");
    errand_ask(
        errand,
        (struct errand_request){.url = path ? errand_url(errand, "/file/bot%s/%s", errand->channel->token, path) : NULL,
                                .role = ROLE_DOWNLOADS},
        NULL);
}

static void download(struct errand *errand)
{
    json *body = json_new_object(errand->arena);
    json_set(errand->arena, body, "file_id", json_get(errand->input, "id"));
    call(errand, "getFile", body, download_by_path);
}

static void show_typing(struct errand *errand)
{
    json *body = to_chat(errand);
    json_set_text(errand->arena, body, "action", "typing");
    call(errand, "sendChatAction", body, NULL);
}

static void remove_buttons(struct errand *errand)
{
    json *body = to_chat(errand);
    json_set(errand->arena, body, "message_id", json_get(errand->input, "message_id"));
    call(errand, "editMessageReplyMarkup", body, NULL);
}

static void acknowledge(struct errand *errand)
{
    json *body = json_new_object(errand->arena);
    json_set(errand->arena, body, "callback_query_id", json_get(errand->input, "query_id"));
    bool is_stale = json_set(errand->arena, body, "text", json_get(errand->input, "stale"));
    call(errand, "answerCallbackQuery", body, is_stale ? NULL : remove_buttons);
}

const struct channel_kind telegram_channel = {
    .name = "telegram",
    .title = "Telegram",
    .schema = telegram_schema,
    .max_text = 4096,
    .max_buttons = 50,
    .max_label = 64,
    .has_link_buttons = true,
    .has_contact_button = true,
    .typing_lasts_ms = 4500,
    .write = write_text,
    .link = link_to,
    .judge = judge,
    .identify = identify,
    .subscribe = subscribe,
    .poll = poll_updates,
    .hear = hear,
    .send = send_text,
    .send_file = send_file,
    .download = download,
    .show_typing = show_typing,
    .acknowledge = acknowledge,
};
