#include "conversation/call/call_control.h"

#include "base/clock.h"
#include "conversation/conversation.h"
#include "conversation/handover/responder.h"
#include "conversation/recovery.h"

struct call_input {
    struct dialog_input input;
    struct arena *arena;
    struct dialog *dialog;
    struct call_control *control; /* NULL once it is detached */
    LIST_ENTRY(call_input) link;
};

static void leave_conversation(struct call_control *control)
{
    task_cancel(&control->telling);
    if (control->follower)
        follower_stop(control->follower);
    if (control->is_attached)
        map_remove(&control->dialog->calls, control->conversation_id);
    control->follower = NULL;
    control->is_attached = false;
}

static void on_input_done(void *data, const json *answer, const struct error *error)
{
    struct call_input *input = data;
    struct call_control *control = input->control;
    if (control)
        LIST_REMOVE(input, link);
    /* It had begun to speak, and then another node's call was stored first, or the store failed. */
    if (control && !answer && input->input.kind == &input_call_start)
        leave_conversation(control);
    if (!answer && input->input.kind == &input_call_end)
        recovery_sweep_soon(input->dialog, SECOND_MS);
    if (control && input->input.kind != &input_call_note) {
        control->open_inputs--;
        control->on_done(control, input->input.kind, answer ? NULL : error);
    }
    arena_free(input->arena);
}

void call_control_submit_take(struct call_control *control, const struct input_kind *kind, struct arena *arena,
                              const json *fields)
{
    struct call_input *input = ARENA_NEW(arena, struct call_input);
    *input = (struct call_input){{.kind = kind,
                                  .conversation_id = text_copy(arena, control->conversation_id),
                                  .fields = fields,
                                  .user_token = text_copy(arena, control->user_token),
                                  .on_done = on_input_done,
                                  .user = input},
                                 arena,
                                 control->dialog,
                                 control};
    LIST_INSERT_HEAD(&control->inputs, input, link);
    control->open_inputs += kind != &input_call_note;
    dialog_submit(control->dialog, &input->input);
}

struct call_control *call_control_of(const struct turn *turn)
{
    return map_get(&turn->conversation->dialog->calls, turn->conversation->id);
}

static struct turn *running_turn(const struct call_control *control)
{
    const struct conversation *conversation = map_get(&control->dialog->conversations, control->conversation_id);
    return conversation ? conversation->turn : NULL;
}

static void tell(void *data, const struct event *event)
{
    struct call_control *control = data;
    if (event->seq <= control->told_seq)
        return;
    control->told_seq = event->seq;
    control->is_turn_open &= !event_is(event, EVENT_TURN_DONE);
    control->on_event(control, event);
}

static void tell_news(void *data)
{
    struct call_control *control = data;
    const struct turn *turn = running_turn(control);
    if (!turn || !turn->has_begun)
        return;
    const struct journal *journal = &turn->journal;
    size_t first = journal->events.count;
    while (first && (!journal->events.items[first - 1].seq || journal->events.items[first - 1].seq > control->told_seq))
        first--;
    /* Until its turn.done is told, so that the call does not take a part of the answer for the whole. */
    control->is_turn_open |= turn->row.is_running;
    for (size_t i = first; i < journal->events.count; i++)
        tell(control, &journal->events.items[i]);
}

/* Later, since whoever logs an event may still add to it. */
void call_control_note_event(struct turn *turn)
{
    struct call_control *control = call_control_of(turn);
    if (control)
        task_defer(&control->telling, turn->runtime->loop, tell_news, control);
}

void call_control_withdraw_turn(struct turn *turn)
{
    struct call_control *control = call_control_of(turn);
    if (control && turn->has_begun && control->told_seq > turn->journal.stored_seq)
        control->told_seq = turn->journal.stored_seq;
}

void call_control_stream_text(struct turn *turn, struct slice text)
{
    struct call_control *control = call_control_of(turn);
    if (!control)
        return;
    tell_news(control);
    control->on_text(control, text);
}

static void ignore_opening([[maybe_unused]] void *control)
{
}

static void on_follower_closed(void *data, [[maybe_unused]] const struct error *error)
{
    struct call_control *control = data;
    control->follower = NULL;
    control->on_close(control);
}

struct error *call_control_attach(struct turn *turn, const char *agent, size_t first_event)
{
    struct call_control *control = ((struct call_input *)turn->input->user)->control;
    if (!control)
        return error_new(turn->arena, ERROR_CANCELLED, "the call is over");
    if (state_get(turn->state, STATE_IS_ON_CALL) || (call_control_of(turn) && !control->is_attached))
        return error_new(turn->arena, ERROR_CONFLICT, "the conversation is on another call");
    if (control->is_attached)
        return NULL;
    const struct journal *journal = &turn->journal;
    map_put(&control->dialog->calls, control->conversation_id, control);
    control->is_attached = true;
    control->told_seq =
        first_event < journal->events.count ? journal->events.items[first_event].seq - 1 : turn->row.last_seq;
    /* It brings what is done to the conversation elsewhere, and its end. */
    control->follower =
        dialog_follow(control->dialog, &(struct follower_options){control->conversation_id, turn->row.last_seq,
                                                                  ignore_opening, tell, on_follower_closed, control});
    control->on_open(control, agent, turn->catalog);
    return NULL;
}

bool call_control_talk_over(struct call_control *control)
{
    struct turn *turn = running_turn(control);
    const struct responder *responder;
    /* A turn that is still loading belongs to a worker, and nothing can be read from it. */
    if (!turn || !turn->has_begun || !turn->row.is_running || responder_find(turn, turn->row.agent, &responder) ||
        responder->class->takes_events || responder->is_listener)
        return false;
    /* Remarks that wait behind a write get one answer, together with the newest. */
    bool has_waiting = false;
    struct call_input *waiting;
    LIST_FOREACH (waiting, &control->inputs, link)
        if (waiting->input.kind == &input_message && &waiting->input != turn->input) {
            waiting->input.kind = &input_call_unanswered;
            has_waiting = true;
        }
    if (turn->is_interrupted)
        return has_waiting;
    turn->is_talked_over = true;
    turn_interrupt(turn, NULL);
    tell_news(control);
    return true;
}

void call_control_detach(struct call_control *control)
{
    for (struct call_input *input; (input = LIST_FIRST(&control->inputs));) {
        LIST_REMOVE(input, link);
        input->control = NULL;
    }
    leave_conversation(control);
}
