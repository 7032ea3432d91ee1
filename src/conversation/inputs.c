/* What each kind of input does to a conversation. */
#include "base/clock.h"
#include "conversation/alarm.h"
#include "conversation/conversation.h"
#include "conversation/functions/approval.h"
#include "conversation/handover/operator.h"
#include "conversation/handover/responder.h"
#include "conversation/recovery.h"

static struct error *refuse_guest_claims(struct arena *arena, const json *fields)
{
    static const char *const claims[] = {"customer_id", "groups", "phone_number", "direction", "history", "test"};
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        if (json_get(fields, claims[i]))
            return error_at(
                arena, error_new(arena, ERROR_FORBIDDEN, "a guest cannot send %s; it needs a secret key", claims[i]),
                claims[i]);
    return NULL;
}

static struct error *admit(struct turn *turn, const struct responder **out)
{
    const struct dialog_input *input = turn->input;
    struct arena *arena = turn->arena;
    struct error *error = input->is_guest ? refuse_guest_claims(arena, input->fields) : NULL;
    if (error)
        return error;
    error = responder_find(turn, turn->row.agent, out);
    if (*out && input->is_guest && !(*out)->is_public)
        error =
            error_new(arena, ERROR_FORBIDDEN, "the agent \"%s\" is not public; it needs a secret key", turn->row.agent);
    return error_at(arena, error, "agent");
}

/* Backends often hold ids as numbers. */
static const char *customer_in(struct turn *turn)
{
    const json *id = json_get(turn->input->fields, "customer_id");
    return id ? json_to_text(turn->arena, id).data : NULL;
}

/* Hooks hear of the start only now, so that they see what the responder has looked up. */
static void open_conversation(struct turn *turn)
{
    turn_tell_observer(turn, 0);
    const json *history = json_get(turn->input->fields, "history");
    JSON_EACH (entry, history) {
        json *message =
            turn_log_message(turn, json_get_text(entry.value, "role"), json_slice(json_get(entry.value, "text")));
        json_set_boolean(turn->arena, message, "imported", true);
    }
    const struct responder *responder;
    struct error *error = responder_find(turn, turn->row.agent, &responder);
    if (error || json_count(history))
        turn_finish(turn, error);
    else
        responder->class->greet(turn, responder);
}

static void begin_start(struct turn *turn)
{
    static const char *const kept[] = {"groups", "phone_number", "direction", "call_parameters", "channel"};
    struct arena *arena = turn->arena;
    const struct dialog_input *input = turn->input;
    turn->row.agent = turn->row.entry_agent = json_get_text(input->fields, "agent");
    turn->row.customer_id = customer_in(turn);
    turn->row.created_at = clock_now_ms();
    turn->row.context_seq = 1;
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        turn_set_state(turn, kept[i], json_get(input->fields, kept[i]));
    /* Nobody vouches for a caller's number, or for what is found by it, any more than for a guest's words. */
    bool is_unverified = input->is_guest || json_is_true(json_get(input->fields, "unverified"));
    turn_set_state(turn, "started_by_guest", is_unverified ? json_new_boolean(arena, true) : NULL);
    turn_set_state(turn, "test", input->is_test ? json_new_boolean(arena, true) : NULL);

    const struct responder *responder = NULL;
    struct error *error = admit(turn, &responder);
    if (error || !responder) {
        turn_refuse(turn, error);
        return;
    }
    json *started = json_new_object(arena);
    json_set_text(arena, started, "agent", turn->row.agent);
    turn_log(turn, EVENT_STARTED, started);
    if (responder->class->prepare)
        responder->class->prepare(turn, responder, open_conversation);
    else
        open_conversation(turn);
}

const struct input_kind input_start = {.begin = begin_start, .makes_conversation = true};

static void respond(struct turn *turn, const struct responder *responder, bool approves, const char *why_declined)
{
    const struct cue cue = {CUE_INPUT, .approved_call = approves ? approval_resolve(turn, true) : NULL};
    if (json_get(turn->state, "approval"))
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
            json_get(turn->state, "approval") && !turn->input->predates_question && approval_is_plain_yes(text.data),
            "the user did not approve this call, so it did not run; their next message says why");
}

const struct input_kind input_message = {.begin = begin_message};

static void begin_approval(struct turn *turn)
{
    const json *fields = turn->input->fields;
    const struct responder *responder;
    struct error *error = responder_find(turn, turn->row.agent, &responder);
    if (!error && !json_equal(json_pointer(turn->state, "/approval/id"), json_get(fields, "id")))
        error =
            error_new(turn->arena, ERROR_CONFLICT, "no such approval is waiting; it may have been answered already");
    if (error)
        turn_refuse(turn, error);
    else
        respond(turn, responder, json_is_true(json_get(fields, "approve")),
                "the user declined this call, so it did not run");
}

const struct input_kind input_approval = {.begin = begin_approval};

static void begin_identify(struct turn *turn)
{
    const char *customer_id = customer_in(turn);
    /* The history already holds the first customer's data. */
    if (turn->row.customer_id && !text_equal(turn->row.customer_id, customer_id)) {
        turn_refuse(turn, error_new(turn->arena, ERROR_CONFLICT,
                                    "the conversation belongs to another customer; start a new one"));
        return;
    }
    turn->row.customer_id = customer_id;
    if (json_get(turn->input->fields, "groups"))
        turn_set_state(turn, "groups", json_get(turn->input->fields, "groups"));
    turn_log(turn, EVENT_IDENTIFIED, turn->input->fields);
    turn_finish(turn, NULL);
}

const struct input_kind input_identify = {.begin = begin_identify, .needs_no_history = true};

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
