#include "dialling/promise.h"

#include "base/clock.h"
#include "dialling/outgoing.h"
#include "store/rows/callbacks.h"

struct promise {
    struct callback_row row;
    struct call_row call; /* without an id where it is left to people */
};

static void store_promise(struct transaction *transaction, void *data)
{
    const struct promise *promise = data;
    calls_cancel_callback(transaction, promise->row.conversation, clock_now_ms());
    callbacks_put(transaction, &promise->row);
    if (promise->call.id)
        calls_add(transaction, &promise->call);
}

/* Whoever picks up may be someone else, so the call gets no customer_id. */
static struct error *plan_call(struct turn *turn, const struct promise_terms *terms, const json *callback,
                               struct call_row *out)
{
    struct arena *arena = turn->arena;
    json *wish = json_new_object(arena), *parameters = json_set_object(arena, wish, "call_parameters");
    json_merge(arena, parameters, state_get(turn->state, STATE_CALL_PARAMETERS));
    json_set(arena, parameters, "callback_reason", json_get(callback, "reason"));
    json_set(arena, wish, "agent", json_get(callback, "agent"));
    json_set(arena, wish, "to", json_get(callback, "phone_number"));
    json_set(arena, wish, "not_before", json_get(callback, "at"));
    json_set(arena, wish, "groups", state_get(turn->state, STATE_GROUPS));
    json_set(arena, wish, "hours", terms->hours);
    json_set_integer(arena, wish, "max_attempts", terms->max_attempts);
    json_set_text(arena, wish, "retry_after", duration_format(arena, terms->retry_after_ms));
    struct error *error = outgoing_plan(arena, turn->catalog, wish, NUMBER_FROM_TALK, out);
    out->callback_of = turn->row.id;
    if (error || state_get(turn->state, STATE_TEST))
        out->id = NULL;
    return error && error->code != ERROR_CONFLICT
               ? error_new(arena, ERROR_INVALID_ARGUMENTS, "that number cannot be called from here; ask for another")
               : NULL;
}

struct error *promise_callback(struct turn *turn, const struct promise_terms *terms)
{
    struct arena *arena = turn->arena;
    struct promise *promise = ARENA_NEW(arena, struct promise);
    struct tm local = clock_local(turn->settings->timezone, terms->due_at);
    json *callback = json_new_object(arena);
    json_set_text(arena, callback, "at", clock_format_local(arena, &local));
    json_set_text(arena, callback, "phone_number", terms->phone_number);
    json_set(arena, callback, "reason", terms->reason);
    json_set_text(arena, callback, "agent", turn->row.agent);
    struct error *error = terms->is_dialled ? plan_call(turn, terms, callback, &promise->call) : NULL;
    if (error)
        return error;
    json_set_text(arena, callback, "call_id", promise->call.id);
    turn_set_state(turn, STATE_CALLBACK, callback);
    turn_announce(turn, EVENT_CALLBACK_SCHEDULED, callback);
    promise->row = (struct callback_row){
        .conversation = turn->row.id, .due_at = terms->due_at, .details = json_print(arena, callback)};
    if (!state_get(turn->state, STATE_TEST))
        turn_write_with_log(turn, (struct side_write){.run = store_promise, .data = promise});
    return NULL;
}
