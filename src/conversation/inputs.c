/* What each kind of input does to a conversation. */
#include "conversation/alarm.h"
#include "conversation/attachments/attachment.h"
#include "conversation/attachments/intake.h"
#include "conversation/call/call_control.h"
#include "conversation/conversation.h"
#include "conversation/functions/approval.h"
#include "conversation/handover/operator.h"
#include "conversation/handover/responder.h"
#include "conversation/messenger_inputs.h"
#include "conversation/recovery.h"
#include "conversation/turn_inner.h"

static void respond(struct turn *turn, const struct responder *responder, const struct cue *cue)
{
    turn->inner->conversation->owes_answer = false;
    alarm_cancel(turn);
    turn_accept(turn);
    if (responder)
        responder->class->respond(turn, responder, cue);
    else
        turn_finish(turn, NULL);
}

static struct cue decide(struct turn *turn, bool approves, const char *why_declined)
{
    if (approves)
        return (struct cue){.kind = CUE_INPUT, .approved_call = approval_resolve(turn, APPROVAL_APPROVED)};
    recovery_close_calls(turn, ERROR_DECLINED, why_declined);
    return (struct cue){.kind = CUE_INPUT, .has_declined = true};
}

/* False where the message decides nothing, and the question still waits. */
static bool take_as_answer(struct turn *turn, struct cue *cue)
{
    /* A file may be the very thing that the call should have had, so the model must see it first. */
    enum remark remark = message_has_more_than_text(turn->message)
                             ? REMARK_OTHER
                             : approval_judge(turn, json_get_text(turn->message, "text"));
    bool has_seen_question = !turn->input->is_early;
    if (remark == REMARK_IDLE || (remark == REMARK_AGREEMENT && !has_seen_question)) {
        if (has_seen_question || messenger_has_lost_question(turn))
            approval_repeat(turn);
        return false;
    }
    if (has_seen_question)
        *cue = decide(turn, remark == REMARK_AGREEMENT,
                      "the user did not approve this call, so it did not run; their next message says why");
    else
        recovery_close_calls(turn, ERROR_CANCELLED,
                             "not run: the user wrote again before being asked; call it again if it is still wanted");
    return true;
}

/* The user can write to an operator whatever has become of the agent, and then *out is NULL. */
static struct error *find_answerer(struct turn *turn, const struct responder **out)
{
    struct error *error = responder_find(turn, turn->row.agent, out);
    if (!(error ? turn->row.operator_status != NULL : operator_is_talking(turn) && !(*out)->is_listener))
        return error;
    *out = NULL;
    return NULL;
}

static void take_message(struct turn *turn)
{
    const struct responder *responder;
    struct error *error = find_answerer(turn, &responder);
    if (error) {
        turn_refuse(turn, error);
        return;
    }
    json *message = intake_log_message(turn, "user");
    turn->message = message;
    if (turn->input->is_early)
        json_set_boolean(turn->arena, message, "early", true);
    struct cue cue = {.kind = CUE_INPUT};
    if (!responder || !state_get(turn->state, STATE_APPROVAL) || take_as_answer(turn, &cue)) {
        respond(turn, responder, &cue);
        return;
    }
    turn_accept(turn);
    turn_finish(turn, NULL);
}

static void begin_message(struct turn *turn)
{
    struct error *error = intake_check(turn);
    if (error)
        turn_refuse(turn, error);
    else
        intake_start(turn, INTAKE_FOR_MODEL, take_message);
}

const struct input_kind input_message = {.begin = begin_message, .urgency = INPUT_STOPS_LISTENER};

/* By an operator, say, or on another node, since the answer became owed. */
static bool is_answered(const struct turn *turn, const struct event *message)
{
    LIST_EACH (event, turn->inner->journal.events)
        if (event->seq > message->seq && event_is(event, EVENT_TURN_DONE) && !json_get(event->data, "superseded") &&
            json_count(json_get(event->data, "messages")))
            return true;
    return false;
}

static bool is_still_owed(const struct turn *turn, const struct responder *responder, const struct event *message)
{
    if (state_get(turn->state, STATE_APPROVAL) || (operator_is_talking(turn) && !responder->is_listener))
        return false;
    /* The log cannot tell this: a part of the answer may be in it, and a greeting answers no message. */
    if (turn->input->kind == &input_call_resume)
        return true;
    return message && (responder->is_listener || !is_answered(turn, message));
}

static void begin_resume(struct turn *turn)
{
    const struct event *message = turn_last_message(turn, "user");
    const struct responder *responder;
    if (responder_find(turn, turn->row.agent, &responder) || !is_still_owed(turn, responder, message)) {
        turn_finish(turn, NULL);
        return;
    }
    turn->message = message ? message->data : NULL;
    respond(turn, responder, &(struct cue){.kind = CUE_INPUT});
}

const struct input_kind input_resume = {.begin = begin_resume}, input_call_resume = {.begin = begin_resume};

static void begin_approval(struct turn *turn)
{
    const json *fields = turn->input->fields;
    const struct responder *responder;
    struct error *error = responder_find(turn, turn->row.agent, &responder);
    if (!error && !json_equal(json_get(state_get(turn->state, STATE_APPROVAL), "id"), json_get(fields, "id")))
        error =
            error_new(turn->arena, ERROR_CONFLICT, "no such approval is waiting; it may have been answered already");
    if (error) {
        turn_refuse(turn, error);
        return;
    }
    struct cue cue =
        decide(turn, json_is_true(json_get(fields, "approve")), "the user declined this call, so it did not run");
    respond(turn, responder, &cue);
}

const struct input_kind input_approval = {.begin = begin_approval};

static const char *reason_for_end(const struct dialog_input *input)
{
    const char *reason = input->is_guest ? NULL : json_get_text(input->fields, "reason");
    return reason ? reason : input->is_guest ? "ended_by_user" : "ended_by_api";
}

static void begin_end(struct turn *turn)
{
    turn->inner->end_reason = reason_for_end(turn->input);
    turn_finish(turn, NULL);
}

const struct input_kind input_end = {
    .begin = begin_end, .allows_ended = true, .needs_no_history = true, .ends_for = reason_for_end};

static void erase(struct transaction *transaction, void *data)
{
    const struct turn *turn = data;
    if (turn->inner->conversation->dialog->before_erasure)
        turn->inner->conversation->dialog->before_erasure(transaction, turn->row.id);
    conversations_erase(transaction, turn->row.id);
    transaction->erases = true;
}

static void on_erased(void *data, struct error *error)
{
    struct turn *turn = data;
    if (!error)
        followers_close(turn->inner->conversation);
    turn->inner->end_reason = NULL;
    turn_finish(turn, error);
}

static void erase_when_stored(void *data, [[maybe_unused]] const struct error *error)
{
    struct turn *turn = data;
    struct store_job *job = ARENA_NEW(turn->arena, struct store_job);
    *job = (struct store_job){.arena = turn->arena, .run = erase, .done = on_erased, .user = turn};
    store_write(turn->runtime->store, job);
}

static void begin_erase(struct turn *turn)
{
    turn_commit(turn, erase_when_stored, turn);
}

const struct input_kind input_erase = {
    .begin = begin_erase, .allows_ended = true, .needs_no_history = true, .ends_for = reason_for_end};
