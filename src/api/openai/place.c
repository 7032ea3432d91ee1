#include "api/openai/place.h"

#include "base/token.h"

/* Conversations with one history, the same calls and the same results are as good as one another. */
static bool could_be_anothers(struct transaction *transaction, const struct chat_place *place,
                              const struct conversation_row *conversation)
{
    if (conversation->last_seq != place->seq)
        return chat_places_count(transaction, place->history) > 1;
    return *place->unseen && chat_places_has_rival(transaction, place);
}

/* After a turn that failed, a client sends its message again with no answer before it. */
static struct chat_place find_failed_turn(struct transaction *transaction, const struct transcript *transcript)
{
    struct chat_place place = chat_places_find_open(transaction, transcript_digest(transcript, transcript->count));
    return place.conversation && (transcript->names_user || !*place.unseen) ? place : (struct chat_place){0};
}

/* Two chats with one tail may have had different beginnings, which the client no longer brings. */
static struct chat_place find_by_tail(struct transaction *transaction, const struct transcript *transcript)
{
    const char *tail = transcript_tail_digest(transcript, transcript->count - 1);
    bool is_only_one = false;
    struct chat_place place = tail ? chat_places_find_by_tail(transaction, tail, &is_only_one) : (struct chat_place){0};
    return is_only_one || transcript->names_user ? place : (struct chat_place){0};
}

bool place_has_written(struct transaction *transaction, const char *conversation, int64_t after_seq)
{
    struct event_filter filter = {
        .after_seq = after_seq, .type = EVENT_TOOL_STARTED, .other_types = {EVENT_FORM_COMPLETED}};
    struct event_rows rows = conversations_events(transaction, conversation, filter);
    LIST_EACH (row, rows.list) {
        struct event event = event_from_row(transaction->arena, row);
        if (event_is(&event, EVENT_FORM_COMPLETED) || json_is_true(json_get(event.data, "write")))
            return true;
    }
    return false;
}

/*
 * For a message that is regenerated, edited or sent twice. A new conversation would know nothing of what this one has
 * done since that place, and would do it again.
 */
static bool rewind_to(struct transaction *transaction, struct place *place)
{
    int64_t last_seq = chat_places_last_seq(transaction, place->row.conversation);
    bool is_under_way = last_seq == place->row.seq && !place->has_ended;
    place->is_rewound = is_under_way || place_has_written(transaction, place->row.conversation, place->row.seq);
    place->row.seq = last_seq;
    return place->is_rewound;
}

struct place place_take(struct transaction *transaction, const struct transcript *transcript)
{
    const char *history = transcript_digest(transcript, transcript->count - 1);
    struct place place = {.row = chat_places_find_open(transaction, history)};
    if (!place.row.conversation)
        place.row = find_failed_turn(transaction, transcript);
    if (!place.row.conversation && transcript->names_user)
        place.row = chat_places_find(transaction, history);
    bool is_cut = !place.row.conversation && !chat_places_count(transaction, history);
    if (is_cut)
        place.row = find_by_tail(transaction, transcript);
    struct conversation_row conversation = {0};
    if (!place.row.conversation)
        return place;
    conversations_get(transaction, place.row.conversation, &conversation);
    place.has_ended = conversation.is_ended;
    if (!transcript->names_user && could_be_anothers(transaction, &place.row, &conversation))
        return (struct place){0};
    if (!chat_places_take(transaction, &place.row) && !(transcript->names_user && rewind_to(transaction, &place)))
        return (struct place){0};
    if (is_cut) /* the beginning is now out of sight too */
        place.row.unseen = place.row.history;
    place.has_gone_on = place.is_rewound || conversation.last_seq != place.row.seq;
    if (place.has_gone_on)
        place.missed = conversations_events(
            transaction, place.row.conversation,
            (struct event_filter){.after_seq = place.row.seq, .type = EVENT_MESSAGE, .max_bytes = API_MAX_BODY_BYTES});
    return place;
}

void place_note_event(struct arena *arena, const char **unseen, const struct event *event)
{
    static const char *const pointers[] = {"/name", "/arguments", "/result", "/error", "/call/name", "/call/arguments"};
    if (!event_is(event, EVENT_TOOL_STARTED) && !event_is(event, EVENT_TOOL_FINISHED) &&
        !event_is(event, EVENT_APPROVAL_REQUESTED))
        return;
    struct buffer parts = {0};
    buffer_add_text(&parts, *unseen);
    for (size_t i = 0; i < COUNT_OF(pointers); i++) {
        buffer_add_byte(&parts, '\n');
        if (json_pointer(event->data, pointers[i]))
            json_write(&parts, json_pointer(event->data, pointers[i]));
    }
    *unseen = token_sha256(arena, buffer_slice(&parts));
    buffer_free(&parts);
}
