/* A VK community's messages, by the Bots Long Poll API or the Callback API. */
#include "channel/kind.h"

#include "base/clock.h"
#include "base/embed.h"
#include "base/token.h"

#include <stdlib.h>

EMBED(vk_schema, "channel/vk/vk.yaml");

#define API_VERSION "5.199"

enum { FIRST_GROUP_CHAT = 2000000000 };

static void judge(struct errand *errand)
{
    const json *error = json_get(errand->reply, "error");
    const char *words = json_is_string(error) ? json_text(error) : json_get_text(error, "error_msg");
    int64_t code = json_get_integer(error, "error_code");
    words = words ? words : "no reason given";
    if (!error && (errand->status != 200 || !errand->reply))
        errand_fail_by_status(errand, NULL);
    else if (code == 5 || code == 27)
        errand_fail(errand, FAULT_TOKEN, "VK does not take the token; it may have been revoked (%s)", words);
    else if (code >= 900 && code <= 902)
        errand_fail(errand, FAULT_CLOSED, "VK takes no messages for this chat; the user has blocked the community (%s)",
                    words);
    else if (error)
        errand_fail(errand,
                    code == 1 || code == 6 || code == 9 || code == 10 || code == 29 ? FAULT_PASSING : FAULT_REFUSED,
                    "VK answered error %lld: %s", (long long)code, words);
}

/* No request is ROLE_DELIVERS, since VK knows a repeated message by its random_id. */
static void call(struct errand *errand, const char *method, json *form, errand_step *then)
{
    json_set_text(errand->arena, form, "access_token", errand->channel->token);
    json_set_text(errand->arena, form, "v", API_VERSION);
    errand_ask(errand, (struct errand_request){.url = errand_url(errand, "/method/%s", method), .form = form}, then);
}

static json *form_of(const struct errand *errand, const char *name, const json *value)
{
    json *form = json_new_object(errand->arena);
    json_set(errand->arena, form, name, value);
    return form;
}

static json *of_community(const struct errand *errand)
{
    return form_of(errand, "group_id", json_pointer(errand->input, "/account/id"));
}

static json *to_chat(const struct errand *errand)
{
    return form_of(errand, "peer_id", json_get(errand->input, "chat"));
}

static const json *response_at(const struct errand *errand, const char *pointer)
{
    return json_pointer(json_get(errand->reply, "response"), pointer);
}

static void read_account(struct errand *errand)
{
    json_set_text(errand->arena, errand->output, "id", errand_id(errand, response_at(errand, "/groups/0/id")));
    json_set(errand->arena, errand->output, "name", response_at(errand, "/groups/0/name"));
    json_set(errand->arena, errand->output, "username", response_at(errand, "/groups/0/screen_name"));
}

static void identify(struct errand *errand)
{
    call(errand, "groups.getById", json_new_object(errand->arena), read_account);
}

static const char *link_to(struct arena *arena, const json *account, const char *payload)
{
    const char *username = json_get_text(account, "username");
    return username ? text_format(arena, "https://vk.me/%s?ref=%s", username, payload) : NULL;
}

static void choose_events(struct errand *errand, const char *method, json *form)
{
    json_set_text(errand->arena, form, "api_version", API_VERSION);
    json_set_integer(errand->arena, form, "message_new", 1);
    json_set_integer(errand->arena, form, "message_edit", 1);
    call(errand, method, form, NULL);
}

static void set_up_server(struct errand *errand)
{
    json *form = of_community(errand);
    const json *known = json_get(errand->output, "server_id");
    json_set(errand->arena, form, "server_id", known ? known : response_at(errand, "/server_id"));
    choose_events(errand, "groups.setCallbackSettings", form);
}

static void register_server(struct errand *errand)
{
    struct arena *arena = errand->arena;
    json *form = of_community(errand);
    const json *url = json_set(arena, form, "url", json_get(errand->input, "url"));
    json_set_text(arena, form, "title", "Beseda");
    json_set_text(arena, form, "secret_key", errand->channel->webhook_secret);
    JSON_EACH (server, response_at(errand, "/items"))
        if (json_equal(json_get(server.value, "url"), url))
            json_set(arena, errand->output, "server_id", json_get(server.value, "id"));
    bool is_known = json_set(arena, form, "server_id", json_get(errand->output, "server_id"));
    call(errand, is_known ? "groups.editCallbackServer" : "groups.addCallbackServer", form, set_up_server);
}

static void subscribe(struct errand *errand)
{
    json *form = of_community(errand);
    if (json_get(errand->input, "url")) {
        call(errand, "groups.getCallbackServers", form, register_server);
        return;
    }
    json_set_integer(errand->arena, form, "enabled", 1);
    choose_events(errand, "groups.setLongPollSettings", form);
}

static const json *largest_size(const json *photo)
{
    const json *largest = NULL;
    JSON_EACH (size, json_get(photo, "sizes"))
        if (json_get_integer(size.value, "width") >= json_get_integer(largest, "width"))
            largest = size.value;
    return largest;
}

static void read_attachment(struct errand *errand, json *update, const json *attachment)
{
    struct arena *arena = errand->arena;
    const char *type = json_slice(json_get(attachment, "type")).data;
    const json *content = json_get(attachment, type), *name = json_get(content, "title"), *url = NULL;
    if (text_equal(type, "photo")) {
        name = json_new_text(arena, "photo.jpg");
        url = json_get(largest_size(content), "url");
    } else if (text_equal(type, "audio_message")) {
        name = json_new_text(arena, "voice.ogg");
        url = json_get(content, "link_ogg");
    } else if (text_equal(type, "doc")) {
        url = json_get(content, "url");
    }
    if (url)
        json_set(arena, update_add_file(errand, update, name, json_get(content, "size")), "url", url);
    else
        update_add_note(errand, update, type, json_text(name));
}

static void read_content(struct errand *errand, json *update, const json *message)
{
    const json *place = json_pointer(message, "/geo/coordinates");
    JSON_EACH (attachment, json_get(message, "attachments"))
        read_attachment(errand, update, attachment.value);
    if (place)
        update_add_location(errand, update, json_get(place, "latitude"), json_get(place, "longitude"));
    JSON_EACH (forwarded, json_get(message, "fwd_messages"))
        update_add_note(errand, update, "forwarded", json_get_text(forwarded.value, "text"));
    json_set_text(errand->arena, update, "quote", json_text(json_pointer(message, "/reply_message/text")));
}

static void read_event(struct errand *errand, const json *event)
{
    struct arena *arena = errand->arena;
    const char *type = json_get_text(event, "type");
    bool is_edit = text_equal(type, "message_edit");
    const json *message = json_pointer(event, is_edit ? "/object" : "/object/message");
    /* Communities, this one among them, have ids below zero. */
    if ((!is_edit && !text_equal(type, "message_new")) || json_get_integer(message, "from_id") <= 0)
        return;
    const json *payload = is_edit ? NULL : json_parse_or_null(arena, json_slice(json_get(message, "payload")));
    bool is_start = text_equal(json_get_text(payload, "command"), "start");
    struct update_head head = {.type = "link",
                               .id = text_format(arena, "link %s", json_slice(json_get(event, "event_id")).data),
                               .chat = json_get(message, "peer_id"),
                               .user = json_get(message, "from_id"),
                               .is_group = json_get_integer(message, "peer_id") >= FIRST_GROUP_CHAT};
    if (json_get(message, "ref") && !is_start)
        json_set(arena, update_add(errand, head), "payload", json_get(message, "ref"));
    head.type = is_start ? "start" : json_get(payload, "data") ? "press" : "message";
    head.id = json_get_text(event, "event_id");
    json *update = update_add(errand, head);
    json_set(arena, update, "payload", is_start ? json_get(message, "ref") : NULL);
    json_set(arena, update, "data", json_get(payload, "data"));
    json_set(arena, update, "text", json_get(message, "text"));
    update_set_written_at(errand, update, json_get(message, "date"), SECOND_MS);
    if (is_edit)
        json_set_boolean(arena, update, "is_edit", true);
    else
        read_content(errand, update, message);
}

/* "failed" is 1 where the cursor is too old, 2 where the key is, and 3 where both are. */
static void read_events(struct errand *errand)
{
    int64_t failed = json_get_integer(errand->reply, "failed");
    JSON_EACH (event, json_get(errand->reply, "updates"))
        read_event(errand, event.value);
    json_set_text(errand->arena, errand->output, "cursor",
                  failed == 3 ? "" : errand_id(errand, json_get(errand->reply, "ts")));
    if (failed > 1)
        json_remove(errand->output, "session");
}

/* It ends the errand, so that the first cursor is stored before anything is waited for. */
static void begin_session(struct errand *errand)
{
    json_set(errand->arena, errand->output, "session", json_get(errand->reply, "response"));
    if (!json_slice(json_get(errand->input, "cursor")).length)
        json_set_text(errand->arena, errand->output, "cursor", errand_id(errand, response_at(errand, "/ts")));
}

static void poll_events(struct errand *errand)
{
    struct arena *arena = errand->arena;
    const json *session = json_set(arena, errand->output, "session", json_get(errand->input, "session"));
    if (!session) {
        call(errand, "groups.getLongPollServer", of_community(errand), begin_session);
        return;
    }
    const char *server = json_get_text(session, "server");
    json *query = form_of(errand, "key", json_get(session, "key"));
    json_set_text(arena, query, "act", "a_check");
    json_set(arena, query, "ts", json_get(errand->input, "cursor"));
    json_set_integer(arena, query, "wait", POLL_SECONDS);
    errand_ask(errand,
               (struct errand_request){.url = server ? form_set_query(arena, server, query) : NULL, .role = ROLE_POLLS},
               read_events);
}

static void answer_with_code(struct errand *errand)
{
    json_set(errand->arena, errand->output, "answer", response_at(errand, "/code"));
}

static void hear(struct errand *errand)
{
    const json *event = json_parse_or_null(errand->arena, errand->bytes);
    if (!webhook_has_secret(errand, json_get_text(event, "secret")))
        return;
    json_set_text(errand->arena, errand->output, "answer", "ok");
    if (text_equal(json_get_text(event, "type"), "confirmation"))
        call(errand, "groups.getCallbackConfirmationCode", form_of(errand, "group_id", json_get(event, "group_id")),
             answer_with_code);
    else
        read_event(errand, event);
}

static void deliver(struct errand *errand, json *form)
{
    enum { RANDOM_ID_DIGITS = 8 };
    char *digest = token_sha256(errand->arena, json_slice(json_get(errand->input, "id")));
    digest[RANDOM_ID_DIGITS] = '\0';
    json_set_integer(errand->arena, form, "random_id", strtoll(digest, NULL, 16) % INT32_MAX + 1);
    json_set_integer(errand->arena, form, "disable_mentions", 1);
    call(errand, "messages.send", form, NULL);
}

/* An inline keyboard has at most six rows. */
static const char *make_keyboard(struct arena *arena, const json *buttons)
{
    size_t per_row = json_count(buttons) > 6 ? 2 : 1;
    json *keyboard = json_new_object(arena), *rows = json_set_array(arena, keyboard, "buttons"), *row = NULL;
    json_set_boolean(arena, keyboard, "inline", true);
    JSON_EACH (button, buttons) {
        row = button.index % per_row ? row : json_push(arena, rows, json_new_array(arena));
        json *action = json_set_object(arena, json_push(arena, row, json_new_object(arena)), "action");
        json *payload = json_new_object(arena);
        json_set(arena, action, "label", json_get(button.value, "text"));
        json_set_text(arena, action, "type",
                      json_set(arena, action, "link", json_get(button.value, "url")) ? "open_link" : "text");
        if (json_set(arena, payload, "data", json_get(button.value, "data")))
            json_set_text(arena, action, "payload", json_print(arena, payload).data);
    }
    return json_print(arena, keyboard).data;
}

static void send_text(struct errand *errand)
{
    const json *buttons = json_get(errand->input, "buttons");
    json *form = to_chat(errand);
    json_set(errand->arena, form, "message", json_get(errand->input, "text"));
    json_set_text(errand->arena, form, "keyboard", buttons ? make_keyboard(errand->arena, buttons) : NULL);
    deliver(errand, form);
}

static void send_saved(struct errand *errand)
{
    bool is_photo = piece_is_photo(errand->input);
    const json *saved = response_at(errand, is_photo ? "/0" : "/doc");
    const char *key = json_get_text(saved, "access_key");
    json *form = to_chat(errand);
    json_set_text(errand->arena, form, "attachment",
                  text_format(errand->arena, "%s%lld_%lld%s%s", is_photo ? "photo" : "doc",
                              (long long)json_get_integer(saved, "owner_id"), (long long)json_get_integer(saved, "id"),
                              key ? "_" : "", key ? key : ""));
    deliver(errand, form);
}

static void save_uploaded(struct errand *errand)
{
    json *form = json_new_object(errand->arena);
    json_merge(errand->arena, form, errand->reply);
    call(errand, piece_is_photo(errand->input) ? "photos.saveMessagesPhoto" : "docs.save", form, send_saved);
}

static void upload(struct errand *errand)
{
    errand_ask(errand,
               (struct errand_request){.url = json_text(response_at(errand, "/upload_url")),
                                       .file = errand_file(errand, piece_is_photo(errand->input) ? "photo" : "file")},
               save_uploaded);
}

static void send_file(struct errand *errand)
{
    call(errand, piece_is_photo(errand->input) ? "photos.getMessagesUploadServer" : "docs.getMessagesUploadServer",
         to_chat(errand), upload);
}

static void show_typing(struct errand *errand)
{
    json *form = to_chat(errand);
    json_set_text(errand->arena, form, "type", "typing");
    call(errand, "messages.setActivity", form, NULL);
}

const struct channel_kind vk_channel = {
    .name = "vk",
    .title = "VK",
    .schema = vk_schema,
    .repeats_safely = true,
    .needs_cursor = true,
    .max_text = 4096,
    .max_buttons = 10,
    .max_label = 40,
    .has_link_buttons = true,
    .typing_lasts_ms = 8000,
    .link = link_to,
    .judge = judge,
    .identify = identify,
    .subscribe = subscribe,
    .poll = poll_events,
    .hear = hear,
    .send = send_text,
    .send_file = send_file,
    .download = errand_download,
    .show_typing = show_typing,
};
