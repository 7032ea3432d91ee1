#include "base/token.h"
#include "channel/service.h"
#include "channel/text/markdown.h"
#include "conversation/handover/responder.h"
#include "conversation/messenger_inputs.h"

#include <stdlib.h>
#include <string.h>

/* Messengers take no message that is only buttons. */
#define BUTTONS_ALONE "…"

static bool is_russian(const char *sample, const char *language)
{
    return text_has_cyrillic(slice_of(sample)) || text_starts_with(language, "ru");
}

const char *replies_notice(const struct channel *channel, enum notice_words words, const char *sample,
                           const char *language)
{
    static const char *const notices[][2] = {
        [NOTICE_FAILED] = {"Sorry, I could not answer. Please write again.",
                           "Извините, не получилось ответить. Пожалуйста, напишите ещё раз."},
        [NOTICE_LIMIT] = {"Sorry, I cannot take more messages today. Please write tomorrow.",
                          "Извините, сегодня я больше не могу принимать сообщения. Пожалуйста, напишите завтра."},
        [NOTICE_TOO_LONG] = {"This message is too long for me. Please send a shorter one.",
                             "Это сообщение слишком длинное. Пожалуйста, напишите короче."},
        [NOTICE_STALE] = {"This button is no longer active.", "Эта кнопка уже не действует."},
        [NOTICE_ENDED] = {"Not delivered: the customer's conversation has ended.",
                          "Не доставлено: диалог с клиентом уже завершён."}};
    const char *own = channel && words == NOTICE_FAILED ? json_get_text(channel->config, "error_message") : NULL;
    return own ? own : notices[words][is_russian(sample, language)];
}

static const char *shorten_label(struct arena *arena, struct slice label, size_t max_units)
{
    if (text_count_units(label) <= max_units)
        return label.data;
    while (text_count_units(label) >= max_units)
        label = text_shorten(label, label.length - 1);
    return text_format(arena, "%.*s…", (int)label.length, label.data);
}

static void list_button(struct buffer *lines, const json *button)
{
    const char *url = json_get_text(button, "url");
    buffer_format(lines, "\n• %s%s%s", json_slice(json_get(button, "text")).data, url ? ": " : "", url ? url : "");
}

/* Those that the messenger cannot show are added to the text, where they can be read and typed. */
static json *fit_buttons(struct arena *arena, const struct outgoing *outgoing, struct rich_text *text)
{
    const struct channel_kind *kind = outgoing->kind;
    json *shown = json_new_array(arena);
    struct buffer lines = {.arena = arena};
    JSON_EACH (each, outgoing->buttons) {
        struct slice label = json_slice(json_get(each.value, "text"));
        if (!slice_trim(label).length || (json_get(each.value, "asks_contact") && !kind->has_contact_button))
            continue;
        if (json_count(shown) == kind->max_buttons || (json_get(each.value, "url") && !kind->has_link_buttons)) {
            list_button(&lines, each.value);
            continue;
        }
        json_set_text(arena, json_push(arena, shown, json_copy(arena, each.value)), "text",
                      shorten_label(arena, label, kind->max_label));
    }
    if (lines.length)
        text->text = slice_of(text_format(arena, "%.*s%s%s", (int)text->text.length, text->text.data,
                                          text->text.length ? "\n" : "", lines.data + !text->text.length));
    if (json_count(shown) && !slice_trim(text->text).length)
        *text = (struct rich_text){.text = slice_of(BUTTONS_ALONE)};
    return json_count(shown) ? shown : NULL;
}

static json *new_piece(struct arena *arena, const struct outgoing *outgoing)
{
    json *piece = json_new_object(arena);
    json_merge(arena, piece, outgoing->common);
    json_set_text(arena, piece, "kind", outgoing->kind->name);
    json_set_text(arena, piece, "chat", outgoing->chat);
    return piece;
}

static void add_row(struct arena *arena, const struct outgoing *outgoing, const json *piece, struct reply_rows *rows)
{
    LIST_PUSH(arena, rows->list,
              (struct reply_row){.id = token_new_id(arena, "r_"),
                                 .channel = outgoing->channel,
                                 .chat = outgoing->chat,
                                 .conversation = outgoing->conversation,
                                 .approval = json_get(piece, "buttons") ? outgoing->approval : NULL,
                                 .body = json_print(arena, piece),
                                 .is_repeatable = outgoing->kind->repeats_safely});
}

/* Markup makes text longer, so it tries again with less until the piece fits. */
static struct rich_text write_start(struct arena *arena, const struct channel_kind *kind, struct rich_text *text,
                                    size_t limit, json *piece)
{
    enum { FEWEST_UNITS = 8 };
    for (size_t units = limit;; units = units * 4 / 5) {
        struct rich_text rest, start = rich_text_cut(arena, text, units, &rest);
        if (kind->write)
            kind->write(arena, &start, piece);
        else
            json_set(arena, piece, "text", json_new_slice(arena, rich_text_write(arena, &start, &kind->dialect)));
        if (units <= FEWEST_UNITS || text_count_units(json_slice(json_get(piece, "text"))) <= limit) {
            *text = rest;
            return start;
        }
    }
}

/* For when the platform refuses a link or a button: the same without any. */
static void add_plain_form(struct arena *arena, const struct rich_text *text, json *piece)
{
    struct buffer plain = {.arena = arena};
    buffer_add(&plain, rich_text_write(arena, text, &(struct dialect){0}));
    JSON_EACH (button, json_get(piece, "buttons"))
        list_button(&plain, button.value);
    json_set_text(arena, piece, "plain", plain.data);
}

void replies_compose(struct arena *arena, const struct outgoing *outgoing, struct reply_rows *rows)
{
    const struct channel_kind *kind = outgoing->kind;
    struct rich_text text = outgoing->text;
    const json *buttons = fit_buttons(arena, outgoing, &text);
    size_t limit = buttons && kind->max_text_with_buttons ? kind->max_text_with_buttons : kind->max_text;
    while (text.text.length) {
        json *piece = new_piece(arena, outgoing);
        struct rich_text start = write_start(arena, kind, &text, limit, piece);
        json_set(arena, piece, "buttons", text.text.length ? NULL : buttons);
        if (start.marks.count || json_get(piece, "buttons"))
            add_plain_form(arena, &start, piece);
        if (start.text.length)
            add_row(arena, outgoing, piece, rows);
    }
    JSON_EACH (attachment, outgoing->attachments) {
        json *piece = new_piece(arena, outgoing);
        json_set(arena, piece, "file", attachment.value);
        if (json_get(attachment.value, "id"))
            add_row(arena, outgoing, piece, rows);
    }
}

void replies_store(struct transaction *transaction, const struct reply_rows *rows)
{
    LIST_EACH (row, rows->list)
        channel_replies_add(transaction, row);
}

/* A button's data is "y" or "n" and an approval's id, or "SEQ INDEX CONVERSATION". Telegram takes 64 bytes. */
bool replies_read_press(const char *data, const char *conversation, struct press *out)
{
    *out = (struct press){.approves = text_starts_with(data, "y ")};
    if (out->approves || text_starts_with(data, "n ")) {
        out->approval = data + 2;
        return true;
    }
    char *rest = (char *)(data ? data : "");
    out->seq = strtoll(rest, &rest, 10);
    out->index = strtoll(rest, &rest, 10);
    return *rest == ' ' && out->index >= 0 && text_equal(rest + 1, conversation);
}

static json *add_button(struct arena *arena, json *buttons, const char *label)
{
    json *button = json_push(arena, buttons, json_new_object(arena));
    json_set_text(arena, button, "text", label);
    return button;
}

static const char *language_of(const struct turn *turn)
{
    return json_get_text(state_get(turn->state, STATE_CALL_PARAMETERS), "language");
}

static json *buttons_of_message(struct turn *turn, const struct channel *channel, const struct event *message)
{
    struct arena *arena = turn->arena;
    json *buttons = json_new_array(arena);
    JSON_EACH (each, json_get(message->data, "buttons")) {
        json *button = add_button(arena, buttons, json_get_text(each.value, "text"));
        if (json_get(each.value, "request_contact"))
            json_set_boolean(arena, button, "asks_contact", true);
        else if (!json_set(arena, button, "url", json_get(each.value, "url")))
            json_set_text(arena, button, "data",
                          text_format(arena, "%lld %zu %s", (long long)message->seq, each.index, turn->row.id));
    }
    if (!json_count(buttons) && turn->input->kind == &input_start && channel &&
        json_is_true(json_get(channel->config, "ask_phone")) && !state_get(turn->state, STATE_PHONE_NUMBER)) {
        bool in_russian = is_russian(json_get_text(message->data, "text"), NULL);
        json_set_boolean(arena, add_button(arena, buttons, in_russian ? "Поделиться номером" : "Share my number"),
                         "asks_contact", true);
    }
    return buttons;
}

static json *buttons_of_question(struct arena *arena, const json *question)
{
    const char *id = json_get_text(question, "id");
    bool in_russian = is_russian(json_get_text(question, "text"), NULL);
    json *buttons = json_new_array(arena);
    json_set_text(arena, add_button(arena, buttons, in_russian ? "Да" : "Yes"), "data", text_format(arena, "y %s", id));
    json_set_text(arena, add_button(arena, buttons, in_russian ? "Нет" : "No"), "data", text_format(arena, "n %s", id));
    return buttons;
}

/* Only a model writes Markdown. An operator's words, a script's and a question, which quotes the user, stay as typed.
 */
static bool is_from_model(const struct turn *turn, const json *message)
{
    const struct responder *author = responder_in(turn->catalog, json_get_text(message, "agent"));
    return text_equal(json_get_text(message, "role"), "assistant") && author && !author->class->takes_events;
}

struct answering {
    struct channels *channels;
    struct reply_rows rows;
    /* If set, it takes the rows' place, but only once for a message: the message may be what stops the server. */
    const json *second_try;
    const char *channel, *chat_key;
};

static void store_answer(struct transaction *transaction, void *data)
{
    const struct answering *answering = data;
    if (!answering->second_try ||
        !reception_add_own(transaction, answering->channel, answering->chat_key, answering->second_try))
        replies_store(transaction, &answering->rows);
}

static void on_answer_stored(void *data)
{
    sender_wake(((struct answering *)data)->channels);
}

static const json *ask_for_second_try(struct turn *turn, const struct event *message)
{
    struct arena *arena = turn->arena;
    json *update = json_new_object(arena);
    json_set_text(arena, update, "type", "unanswered");
    json_set_text(arena, update, "id", text_format(arena, "%s %lld", turn->row.id, (long long)message->seq));
    json_set_text(arena, update, "conversation", turn->row.id);
    return update;
}

void replies_hear(struct channels *channels, struct turn *turn, const struct event *event)
{
    struct arena *arena = turn->arena;
    const json *messenger = state_get(turn->state, STATE_MESSENGER), *data = event->data;
    struct outgoing outgoing = {.kind = channel_kind_find(json_get_text(messenger, "kind")),
                                .channel = json_get_text(messenger, "channel"),
                                .chat = json_get_text(messenger, "chat_id"),
                                .conversation = turn->row.id,
                                .text.text = json_slice(json_get(data, "text"))};
    if (event_is_from_user(event) || !outgoing.kind || state_get(turn->state, STATE_IS_ON_CALL))
        return;
    const struct channel *channel = channel_find(turn->catalog, outgoing.channel);
    struct answering answering = {.channels = channels, .channel = outgoing.channel};
    if (event_is(event, EVENT_MESSAGE)) {
        if (is_from_model(turn, data))
            outgoing.text = rich_text_from_markdown(arena, outgoing.text.text);
        outgoing.buttons = buttons_of_message(turn, channel, event);
        outgoing.attachments = json_get(data, "attachments");
    } else if (event_is(event, EVENT_APPROVAL_REQUESTED)) {
        outgoing.approval = json_get_text(data, "id");
        outgoing.buttons = buttons_of_question(arena, data);
    } else if (event_is(event, EVENT_AUTH_REQUIRED)) {
        outgoing.text.text = json_slice(json_get(data, "url"));
    } else if (event_is(event, EVENT_ERROR)) {
        const struct event *last = turn_last_message(turn, "user");
        outgoing.text.text = slice_of(
            replies_notice(channel, NOTICE_FAILED, last ? json_get_text(last->data, "text") : NULL, language_of(turn)));
        answering.second_try = last && messenger_may_answer_again(turn, event) ? ask_for_second_try(turn, last) : NULL;
        answering.chat_key =
            reception_chat_key(arena, outgoing.kind, outgoing.chat, json_get_text(messenger, "user_id"));
    } else {
        return;
    }
    replies_compose(arena, &outgoing, &answering.rows);
    turn_write_with_log(
        turn, (struct side_write){.run = store_answer,
                                  .on_stored = on_answer_stored,
                                  .data = memcpy(ARENA_NEW(arena, struct answering), &answering, sizeof answering)});
}
