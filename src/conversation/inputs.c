/* What each kind of input does to a conversation. */
#include "conversation/alarm.h"
#include "conversation/conversation.h"
#include "conversation/functions/approval.h"
#include "conversation/handover/operator.h"
#include "conversation/handover/responder.h"
#include "conversation/recovery.h"

static void respond(struct turn *turn, const struct responder *responder, bool approves, const char *why_declined)
{
    const struct cue cue = {CUE_INPUT, .approved_call = approves ? approval_resolve(turn, true) : NULL};
    if (state_get(turn->state, STATE_APPROVAL))
        recovery_close_calls(turn, ERROR_DECLINED, why_declined);
    alarm_cancel(turn);
    turn_accept(turn);
    if (responder)
        responder->class->respond(turn, responder, &cue);
    else
        turn_finish(turn, NULL);
}

static void begin_message(struct turn *turn)
{
    struct slice text = json_slice(json_get(turn->input->fields, "text"));
    const struct responder *responder;
    struct error *error = responder_find(turn, turn->row.agent, &responder);
    /* The user can write to an operator whatever has become of the agent. */
    if (operator_is_talking(turn) && (error || !responder->is_listener)) {
        responder = NULL;
        error = NULL;
    }
    if (!error && !slice_trim(text).length)
        error = error_at(turn->arena, error_new(turn->arena, ERROR_INVALID, "must not be blank"), "text");
    if (error) {
        turn_refuse(turn, error);
        return;
    }
    turn_log_message(turn, "user", text);
    respond(turn, responder,
            state_get(turn->state, STATE_APPROVAL) && !turn->input->predates_question &&
                approval_is_plain_yes(text.data),
            "the user did not approve this call, so it did not run; their next message says why");
}

const struct input_kind input_message = {.begin = begin_message};

static void begin_approval(struct turn *turn)
{
    const json *fields = turn->input->fields;
    const struct responder *responder;
    struct error *error = responder_find(turn, turn->row.agent, &responder);
    if (!error && !json_equal(json_get(state_get(turn->state, STATE_APPROVAL), "id"), json_get(fields, "id")))
        error =
            error_new(turn->arena, ERROR_CONFLICT, "no such approval is waiting; it may have been answered already");
    if (error)
        turn_refuse(turn, error);
    else
        respond(turn, responder, json_is_true(json_get(fields, "approve")),
                "the user declined this call, so it did not run");
}

const struct input_kind input_approval = {.begin = begin_approval};

static const char *reason_for_end(const struct dialog_input *input)
{
    const char *reason = input->is_guest ? NULL : json_get_text(input->fields, "reason");
    return reason ? reason : input->is_guest ? "ended_by_user" : "ended_by_api";
}

static void begin_end(struct turn *turn)
{
    turn->end_reason = reason_for_end(turn->input);
    turn_finish(turn, NULL);
}

const struct input_kind input_end = {
    .begin = begin_end, .allows_ended = true, .needs_no_history = true, .ends_for = reason_for_end};

static void erase(struct transaction *transaction, void *data)
{
    conversations_erase(transaction, ((struct turn *)data)->row.id);
    transaction->erases = true;
}

static void on_erased(void *data, struct error *error)
{
    struct turn *turn = data;
    if (!error)
        followers_close(turn->conversation);
    turn->end_reason = NULL;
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
