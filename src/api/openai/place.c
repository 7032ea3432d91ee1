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
    return !place.is_taken && (is_only_one || transcript->names_user) ? place : (struct chat_place){0};
}

struct place place_take(struct transaction *transaction, const struct transcript *transcript)
{
    const char *history = transcript_digest(transcript, transcript->count - 1);
    struct place place = {.row = chat_places_find_open(transaction, history)};
    if (!place.row.conversation)
        place.row = find_failed_turn(transaction, transcript);
    bool is_cut = !place.row.conversation && !chat_places_count(transaction, history);
    if (is_cut)
        place.row = find_by_tail(transaction, transcript);
    struct conversation_row conversation = {0};
    if (!place.row.conversation)
        return place;
    conversations_get(transaction, place.row.conversation, &conversation);
    if ((!transcript->names_user && could_be_anothers(transaction, &place.row, &conversation)) ||
        !chat_places_take(transaction, &place.row))
        return (struct place){0};
    if (is_cut) /* the beginning is now out of sight too */
        place.row.unseen = place.row.history;
    place.has_ended = conversation.is_ended;
    place.has_gone_on = conversation.last_seq != place.row.seq;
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
