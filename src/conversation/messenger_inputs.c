#include "conversation/messenger_inputs.h"

#include "conversation/conversation.h"
#include "conversation/functions/approval.h"
#include "conversation/handover/responder.h"
#include "conversation/turn_inner.h"

static void begin_undelivered(struct turn *turn)
{
    turn_announce(turn, EVENT_MESSAGE_UNDELIVERED, turn->input->fields);
    turn_finish(turn, NULL);
}

const struct input_kind input_undelivered = {
    .begin = begin_undelivered, .allows_ended = true, .needs_no_history = true};

static void begin_unanswered(struct turn *turn)
{
    const struct event *last = turn_last_message(turn, NULL);
    if (!last || !event_is_from_user(last)) {
        turn_finish(turn, NULL);
        return;
    }
    /* It logs nothing before the model answers, and a second crash must find the turn open. */
    turn->inner->state_has_changed = true;
    input_resume.begin(turn);
}

const struct input_kind input_unanswered = {.begin = begin_unanswered};

bool messenger_may_answer_again(struct turn *turn, const struct event *error)
{
    const struct responder *responder;
    /* A script's own requests are not in the log. */
    if (!text_equal(json_get_text(error->data, "code"), error_code_name(ERROR_INTERRUPTED)) ||
        responder_find(turn, turn->row.agent, &responder) || responder->class->takes_events)
        return false;
    for (const struct event *event = error; event-- > turn_events(turn).items;) {
        if (event_is(event, EVENT_MESSAGE) || event_is(event, EVENT_TURN_DONE))
            return event_is_from_user(event);
        if (event_is(event, EVENT_TOOL_STARTED) && json_is_true(json_get(event->data, "write")))
            return false;
    }
    return false;
}

bool messenger_has_shown_question(const struct turn *turn, int64_t time_ms, const char *unsent_approval)
{
    const char *id = json_get_text(state_get(turn->state, STATE_APPROVAL), "id");
    if (!id)
        return true;
    struct turn_events events = turn_events(turn);
    size_t shown_count = 0, lost_count = text_equal(id, unsent_approval);
    for (const struct event *event = events.items; event < events.items + events.count; event++) {
        shown_count += event_is(event, EVENT_APPROVAL_REQUESTED) && text_equal(json_get_text(event->data, "id"), id) &&
                       event->created_at <= time_ms;
        lost_count +=
            event_is(event, EVENT_MESSAGE_UNDELIVERED) && text_equal(json_get_text(event->data, "approval"), id);
    }
    return shown_count > lost_count;
}

bool messenger_has_lost_question(const struct turn *turn)
{
    return state_get(turn->state, STATE_MESSENGER) && !messenger_has_shown_question(turn, INT64_MAX, NULL);
}

const json *messenger_live_button(struct turn *turn, int64_t seq, size_t index)
{
    struct turn_events events = turn_events(turn);
    const json *button = NULL;
    for (size_t i = events.count; i-- > 0 && !event_is_from_user(&events.items[i]);)
        if (events.items[i].seq == seq)
            button = json_at(json_get(events.items[i].data, "buttons"), index);
    /* It counts as its text, and this "Yes" was offered for another question. */
    bool would_approve = button && state_get(turn->state, STATE_APPROVAL) &&
                         approval_judge(turn, json_slice(json_get(button, "text")).data) == REMARK_AGREEMENT;
    return would_approve ? NULL : button;
}
