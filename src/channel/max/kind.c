/* MAX's Bot API. */
#include "channel/kind.h"

#include "base/embed.h"
#include "base/token.h"

#include <string.h>

EMBED(max_schema, "channel/max/max.yaml");

static void judge(struct errand *errand)
{
    const char *words = json_get_text(errand->reply, "message"), *code = json_get_text(errand->reply, "code");
    bool is_ok = errand->status >= 200 && errand->status < 300 && errand->reply;
    if (is_ok && json_is_false(json_get(errand->reply, "success")))
        errand_fail(errand, FAULT_REFUSED, "MAX refused: %s", words ? words : "no reason given");
    else if (text_equal(code, "attachment.not.ready"))
        errand_fail(errand, FAULT_PASSING, "MAX is still processing the file");
    else if (errand->status == 403 && words)
        errand_fail(errand, FAULT_CLOSED, "MAX takes no messages for this chat; the user may have blocked the bot (%s)",
                    words);
    else if (!is_ok)
        errand_fail_by_status(errand, words);
}

static const char *url_with(const struct errand *errand, const char *path, const char *name, const json *value)
{
    struct buffer query = {.arena = errand->arena};
    form_add(errand->arena, &query, name, value);
    return errand_url(errand, "%s?%s", path, buffer_text(&query));
}

static void read_account(struct errand *errand)
{
    json_set_text(errand->arena, errand->output, "id", errand_id(errand, json_get(errand->reply, "user_id")));
    json_set(errand->arena, errand->output, "name", json_get(errand->reply, "first_name"));
    json_set_text(errand->arena, errand->output, "username", json_get_text(errand->reply, "username"));
}

static void identify(struct errand *errand)
{
    errand_ask(errand, (struct errand_request){.url = errand_url(errand, "/me")}, read_account);
}

static const char *link_to(struct arena *arena, const json *account, const char *payload)
{
    const char *username = json_get_text(account, "username");
    return username ? text_format(arena, "https://max.ru/%s?start=%s", username, payload) : NULL;
}

static void remove_subscriptions(struct errand *errand)
{
    if (!json_get(errand->output, "left"))
        json_set(errand->arena, errand->output, "left", json_get(errand->reply, "subscriptions"));
    int64_t done = json_get_integer(errand->output, "done");
    const json *url = json_get(json_at(json_get(errand->output, "left"), done), "url");
    json_set_integer(errand->arena, errand->output, "done", done + 1);
    if (url)
        errand_ask(errand,
                   (struct errand_request){.method = "DELETE", .url = url_with(errand, "/subscriptions", "url", url)},
                   remove_subscriptions);
}

/* A bot that has any webhook cannot be polled. */
static void subscribe(struct errand *errand)
{
    json *body = json_new_object(errand->arena);
    json_set_text(errand->arena, body, "secret", errand->channel->webhook_secret);
    bool has_url = json_set(errand->arena, body, "url", json_get(errand->input, "url"));
    errand_ask(errand,
               (struct errand_request){.url = errand_url(errand, "/subscriptions"), .body = has_url ? body : NULL},
               has_url ? NULL : remove_subscriptions);
}

/* The value of a vCard's first line of this name. */
static const char *card_value(struct arena *arena, const char *card, const char *name)
{
    const char *line = strstr(card, text_format(arena, "\n%s", name)), *colon = line ? strchr(line, ':') : NULL;
    return colon ? slice_copy(arena, (struct slice){colon + 1, strcspn(colon + 1, "\r\n")}) : NULL;
}

/* Only a card from the button that asks for one's own is signed. A forwarded one, which has no sender, may be too. */
static void read_contact(struct errand *errand, json *update, const json *contact, const json *sender)
{
    struct arena *arena = errand->arena;
    struct slice card = json_slice(json_get(contact, "vcf_info"));
    const char *signature = token_hex(arena, token_hmac_sha256(arena, slice_of(errand->channel->token), card));
    update_set_contact(errand, update, card_value(arena, card.data, "FN"), card_value(arena, card.data, "TEL"),
                       sender && token_equal(signature, json_get_text(contact, "hash")) &&
                           json_equal(json_pointer(contact, "/max_info/user_id"), json_get(sender, "user_id")));
}

static void read_attachment(struct errand *errand, json *update, const json *attachment, const json *sender)
{
    const json *type = json_get(attachment, "type"), *payload = json_get(attachment, "payload");
    const json *name = json_get(attachment, "filename");
    if (text_has_word("image audio video file", json_slice(type)))
        json_set(errand->arena, update_add_file(errand, update, name ? name : type, json_get(attachment, "size")),
                 "url", json_get(payload, "url"));
    else if (text_equal(json_text(type), "contact"))
        read_contact(errand, update, payload, sender);
    else if (text_equal(json_text(type), "location"))
        update_add_location(errand, update, json_get(attachment, "latitude"), json_get(attachment, "longitude"));
    else if (text_equal(json_text(type), "sticker"))
        update_add_note(errand, update, "sticker", NULL);
}

/* MAX does not number its updates. */
static json *add_update(struct errand *errand, const char *type, const json *given, const json *subject,
                        const json *user)
{
    const json *recipient = json_pointer(given, "/message/recipient");
    const char *id = text_format(errand->arena, "%s %s %lld", json_get_text(given, "update_type"),
                                 json_to_text(errand->arena, subject).data,
                                 text_equal(json_get_text(given, "update_type"), "message_created")
                                     ? 0
                                     : (long long)json_get_integer(given, "timestamp"));
    json *update = update_add(
        errand,
        (struct update_head){.type = type,
                             .id = id,
                             .chat = json_get(recipient ? recipient : given, "chat_id"),
                             .user = json_is_true(json_get(user, "is_bot")) ? NULL : json_get(user, "user_id"),
                             .is_group = recipient && !text_equal(json_get_text(recipient, "chat_type"), "dialog")});
    update_set_profile(errand, update, json_get(user, "first_name"), json_get(user, "last_name"),
                       json_get(user, "username"), json_get(given, "user_locale"));
    return update;
}

static void read_message(struct errand *errand, const json *given, bool is_edit)
{
    const json *message = json_get(given, "message"), *sender = json_get(message, "sender"),
               *body = json_get(message, "body");
    const char *text = json_get_text(body, "text");
    bool is_start = !is_edit && text_equal(text, "/start");
    /* One that only forwards another may have no body, and so no id. */
    const json *id = json_get(body, "mid")
                         ? json_get(body, "mid")
                         : json_new_text(errand->arena, token_sha256(errand->arena, json_print(errand->arena, given)));
    json *update = add_update(errand, is_start ? "start" : "message", given, id, sender);
    update_set_written_at(errand, update, json_get(message, "timestamp"), 1);
    bool is_forwarded = text_equal(json_text(json_pointer(message, "/link/type")), "forward");
    json_set_text(errand->arena, update, "text", text);
    if (is_edit) {
        json_set_boolean(errand->arena, update, "is_edit", true);
        return;
    }
    JSON_EACH (attachment, json_get(body, "attachments"))
        read_attachment(errand, update, attachment.value, sender);
    if (!is_forwarded) {
        json_set_text(errand->arena, update, "quote", json_text(json_pointer(message, "/link/message/text")));
        return;
    }
    update_add_note(errand, update, "forwarded", json_text(json_pointer(message, "/link/message/text")));
    JSON_EACH (attachment, json_pointer(message, "/link/message/attachments"))
        read_attachment(errand, update, attachment.value, NULL);
}

static void read_update(struct errand *errand, const json *given)
{
    struct arena *arena = errand->arena;
    const char *type = json_get_text(given, "update_type");
    const json *press = json_get(given, "callback");
    if (text_equal(type, "message_created") || text_equal(type, "message_edited")) {
        read_message(errand, given, text_equal(type, "message_edited"));
    } else if (text_equal(type, "bot_started")) {
        json_set_text(arena, add_update(errand, "start", given, json_get(given, "chat_id"), json_get(given, "user")),
                      "payload", json_get_text(given, "payload"));
    } else if (text_equal(type, "message_callback")) {
        json *update = add_update(errand, "press", given, json_get(press, "callback_id"), json_get(press, "user"));
        json_set(arena, update, "data", json_get(press, "payload"));
        json_set(arena, update, "callback_id", json_get(press, "callback_id"));
    }
}

static void read_updates(struct errand *errand)
{
    JSON_EACH (update, json_get(errand->reply, "updates"))
        read_update(errand, update.value);
    json_set_text(errand->arena, errand->output, "cursor", errand_id(errand, json_get(errand->reply, "marker")));
}

static void poll_updates(struct errand *errand)
{
    const json *marker = json_get(errand->input, "cursor");
    const char *url = marker ? text_format(errand->arena, "%s&", url_with(errand, "/updates", "marker", marker))
                             : errand_url(errand, "/updates?");
    errand_ask(errand,
               (struct errand_request){.url = text_format(errand->arena, "%stimeout=%d", url, POLL_SECONDS),
                                       .role = ROLE_POLLS},
               read_updates);
}

static void hear(struct errand *errand)
{
    if (webhook_has_secret(errand, headers_get(errand->headers, "X-Max-Bot-Api-Secret")))
        read_update(errand, json_parse_or_null(errand->arena, errand->bytes));
}

static void deliver(struct errand *errand, json *body, const char *attachment_type, const json *payload)
{
    struct arena *arena = errand->arena;
    if (payload) {
        json *attachment = json_push(arena, json_set_array(arena, body, "attachments"), json_new_object(arena));
        json_set_text(arena, attachment, "type", attachment_type);
        json_set(arena, attachment, "payload", payload);
    }
    errand_ask(errand,
               (struct errand_request){.url = url_with(errand, "/messages", "chat_id", json_get(errand->input, "chat")),
                                       .body = body,
                                       .role = ROLE_DELIVERS},
               NULL);
}

static void send_text(struct errand *errand)
{
    struct arena *arena = errand->arena;
    json *body = json_new_object(arena), *keyboard = json_new_object(arena),
         *rows = json_set_array(arena, keyboard, "buttons");
    json_set(arena, body, "text", json_get(errand->input, "text"));
    json_set_text(arena, body, "format", "html");
    JSON_EACH (button, json_get(errand->input, "buttons")) {
        json *key = json_push(arena, json_push(arena, rows, json_new_array(arena)), json_new_object(arena));
        json_set(arena, key, "text", json_get(button.value, "text"));
        json_set_text(arena, key, "type",
                      json_set(arena, key, "payload", json_get(button.value, "data")) ? "callback"
                      : json_set(arena, key, "url", json_get(button.value, "url"))    ? "link"
                                                                                      : "request_contact");
    }
    deliver(errand, body, "inline_keyboard", json_count(rows) ? keyboard : NULL);
}

static const char *upload_type(const struct errand *errand)
{
    return piece_is_photo(errand->input) ? "image" : "file";
}

static void send_uploaded(struct errand *errand)
{
    json *payload = json_new_object(errand->arena);
    json_set(errand->arena, payload, "token", json_get(errand->reply, "token"));
    json_set(errand->arena, payload, "photos", json_get(errand->reply, "photos"));
    /* A file is ready only a while after its upload, so the next attempt must not upload it anew. */
    json_set(errand->arena, errand->output, "uploaded", payload);
    deliver(errand, json_new_object(errand->arena), upload_type(errand), payload);
}

static void upload(struct errand *errand)
{
    errand_ask(errand,
               (struct errand_request){.url = json_get_text(errand->reply, "url"),
                                       .file = errand_file(errand, "data"),
                                       .is_anonymous = true},
               send_uploaded);
}

static void send_file(struct errand *errand)
{
    const json *uploaded = json_get(errand->input, "uploaded");
    if (uploaded)
        deliver(errand, json_new_object(errand->arena), upload_type(errand), uploaded);
    else
        errand_ask(errand,
                   (struct errand_request){.method = "POST",
                                           .url = errand_url(errand, "/uploads?type=%s", upload_type(errand))},
                   upload);
}

static void show_typing(struct errand *errand)
{
    json *body = json_new_object(errand->arena);
    json_set_text(errand->arena, body, "action", "typing_on");
    errand_ask(errand,
               (struct errand_request){
                   .url = errand_url(errand, "/chats/%s/actions", json_get_text(errand->input, "chat")), .body = body},
               NULL);
}

static void acknowledge(struct errand *errand)
{
    json *body = json_new_object(errand->arena);
    const char *stale = json_get_text(errand->input, "stale");
    json_set_text(errand->arena, body, "notification", stale ? stale : "✓");
    errand_ask(
        errand,
        (struct errand_request){
            .url = url_with(errand, "/answers", "callback_id", json_get(errand->input, "callback_id")), .body = body},
        NULL);
}

const struct channel_kind max_channel = {
    .name = "max",
    .title = "MAX",
    .schema = max_schema,
    .token_header = "Authorization",
    .needs_cursor = true,
    .max_text = 4000,
    .max_buttons = 30,
    .max_label = 64,
    .has_link_buttons = true,
    .has_contact_button = true,
    .typing_lasts_ms = 4500,
    .dialect = {.opens = {[STYLE_BOLD] = "<b>",
                          [STYLE_ITALIC] = "<i>",
                          [STYLE_STRIKE] = "<s>",
                          [STYLE_CODE] = "<code>",
                          [STYLE_CODE_BLOCK] = "<pre>"},
                .closes = {[STYLE_BOLD] = "</b>",
                           [STYLE_ITALIC] = "</i>",
                           [STYLE_STRIKE] = "</s>",
                           [STYLE_CODE] = "</code>",
                           [STYLE_CODE_BLOCK] = "</pre>"},
                .is_html = true},
    .link = link_to,
    .judge = judge,
    .identify = identify,
    .subscribe = subscribe,
    .poll = poll_updates,
    .hear = hear,
    .send = send_text,
    .send_file = send_file,
    .download = errand_download,
    .show_typing = show_typing,
    .acknowledge = acknowledge,
};
