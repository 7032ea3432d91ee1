#include "conversation/call/heard.h"

#include "conversation/call/call_control.h"
#include "conversation/recovery.h"
#include "conversation/turn_inner.h"

void heard_withdraw_question(struct turn *turn, const char *why)
{
    if (state_get(turn->state, STATE_APPROVAL))
        recovery_close_calls(turn, ERROR_CANCELLED,
                             text_format(turn->arena, "not run: %s; call it again if it is still wanted", why));
}

struct amendment {
    const char *conversation_id;
    struct event_row event;
};

static void write_amendment(struct transaction *transaction, void *data)
{
    const struct amendment *amendment = data;
    conversations_amend_event(transaction, amendment->conversation_id, &amendment->event);
}

/* In the turn's own tail too, from which the model's history is read. */
static void amend(struct turn *turn, size_t index, const json *data)
{
    struct event *event = &turn->inner->journal.events.items[index];
    event->data = data;
    struct amendment *amendment = ARENA_NEW(turn->arena, struct amendment);
    *amendment = (struct amendment){.conversation_id = turn->row.id,
                                    .event = {.seq = event->seq, .data = json_print(turn->arena, data)}};
    turn_write_with_log(turn, (struct side_write){.run = write_amendment, .data = amendment});
}

/* Whether it is a message to the caller of which something is left. */
static bool has_words_for_caller(const struct event *event)
{
    return event_is(event, EVENT_MESSAGE) && !event_is_from_user(event) && !json_get(event->data, "imported") &&
           (json_slice(json_get(event->data, "text")).length || !json_get(event->data, "interrupted"));
}

/* The index of the next turn.done, or the number of events. */
static size_t find_turn_end(const struct turn *turn, size_t index)
{
    while (index < turn->inner->journal.events.count &&
           !event_is(&turn->inner->journal.events.items[index], EVENT_TURN_DONE))
        index++;
    return index;
}

/* A turn.done lists the last messages before it. One that comes before those, as a greeting does, is not of its turn.
 */
static void shorten_in_answer(struct turn *turn, size_t index, const json *shortened)
{
    struct arena *arena = turn->arena;
    const struct event *events = turn->inner->journal.events.items;
    size_t end = find_turn_end(turn, index), from_last = 0;
    for (size_t i = index; i < end; i++)
        from_last += has_words_for_caller(&events[i]);
    const json *listed = end < turn->inner->journal.events.count ? json_get(events[end].data, "messages") : NULL;
    if (from_last > json_count(listed))
        return;
    json *answer = json_copy(arena, events[end].data), *messages = json_set_array(arena, answer, "messages");
    json *entry = json_slice(json_get(shortened, "text")).length ? json_copy(arena, shortened) : NULL;
    if (entry)
        json_remove(entry, "role");
    JSON_EACH (message, listed)
        json_push(arena, messages, message.index == json_count(listed) - from_last ? entry : message.value);
    amend(turn, end, answer);
}

static void drop_question_from_answer(struct turn *turn, size_t index)
{
    size_t end = find_turn_end(turn, index);
    if (end == turn->inner->journal.events.count)
        return;
    json *answer = json_copy(turn->arena, turn->inner->journal.events.items[end].data);
    json_remove(answer, "approval");
    amend(turn, end, answer);
}

/* A message, or the question that asks for approval. */
static void shorten(struct turn *turn, size_t index, const char *heard)
{
    struct arena *arena = turn->arena;
    struct event event = turn->inner->journal.events.items[index];
    json *cut = json_new_object(arena), *data = json_copy(arena, event.data);
    json_set_integer(arena, cut, "message_seq", event.seq);
    json_set_text(arena, cut, "text", heard);
    json_set(arena, cut, "planned", json_get(event.data, "text"));
    turn_log(turn, EVENT_SPEECH_INTERRUPTED, cut);

    json_set_text(arena, data, "text", heard);
    json_set_boolean(arena, data, "interrupted", true);
    json_remove(data, "tts");
    if (!event_is(&event, EVENT_MESSAGE))
        drop_question_from_answer(turn, index);
    else if (!event_is_from_user(&event))
        shorten_in_answer(turn, index, data);
    amend(turn, index, data);
}

void heard_withdraw_remark(struct turn *turn, int64_t seq)
{
    for (size_t i = 0, count = turn->inner->journal.events.count; i < count; i++) {
        const struct event *event = &turn->inner->journal.events.items[i];
        if (event->seq == seq && event_is_from_user(event))
            shorten(turn, i, "");
    }
}

void heard_cut_log(struct turn *turn, const struct heard_cut *cut)
{
    const char *heard = text_copy(turn->arena, cut->heard);
    bool missed_question = false;
    for (size_t i = 0, count = turn->inner->journal.events.count; i < count; i++) {
        const struct event *event = &turn->inner->journal.events.items[i];
        bool is_question = event_is(event, EVENT_APPROVAL_REQUESTED);
        if (event->seq <= cut->after_seq || event->seq > cut->until_seq ||
            !(is_question || has_words_for_caller(event)))
            continue;
        missed_question |= is_question;
        shorten(turn, i, heard);
        heard = "";
    }
    /* The store has lost the message, but the caller has not. */
    if (*heard)
        json_set_boolean(turn->arena, turn_log_message(turn, "assistant", slice_of(heard)), "interrupted", true);
    /* A "yes" must be an answer to the whole question. */
    if (missed_question)
        heard_withdraw_question(turn, "the user did not hear the whole question that asks for approval");
}
