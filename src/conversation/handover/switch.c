#include "conversation/handover/switch.h"

#include "conversation/alarm.h"
#include "conversation/context.h"
#include "conversation/handover/operator.h"
#include "conversation/turn_inner.h"

static struct error *copy_data(struct arena *arena, const json *data, const json **out)
{
    if (json_is_nothing(data))
        return NULL;
    if (!json_is_object(data))
        return error_new(arena, ERROR_INVALID_ARGUMENTS, "the custom data must be an object, not %s",
                         json_type_phrase(data));
    if (json_count(data) > CONTEXT_MAX_KEYS || json_print(arena, data).length > SWITCH_MAX_DATA_BYTES)
        return error_new(arena, ERROR_TOO_LARGE, "the custom data is over %d keys or %d bytes", CONTEXT_MAX_KEYS,
                         SWITCH_MAX_DATA_BYTES);
    *out = json_clone(arena, data);
    return NULL;
}

struct error *switch_plan_to(struct turn *turn, const char *name, const json *custom_data, struct switch_plan *out)
{
    *out = (struct switch_plan){.cue.kind = CUE_SWITCH, .leaves_way_back = true};
    struct error *error = responder_find(turn, name, &out->target);
    return error ? error : copy_data(turn->arena, custom_data, &out->cue.data);
}

/* state.origins holds the ways back, the latest first: {name, custom_data}. */
static const json *latest_origin(const struct turn *turn)
{
    return json_at(state_get(turn->state, STATE_ORIGINS), 0);
}

struct error *switch_plan_back(struct turn *turn, const char *state, const json *data, struct switch_plan *out)
{
    *out = (struct switch_plan){.cue = {CUE_RETURN, .state = text_copy(turn->arena, state)}};
    if (!latest_origin(turn))
        return error_new(turn->arena, ERROR_CONFLICT, "there is nowhere to go back to: no switch led here");
    struct error *error = responder_find(turn, json_get_text(latest_origin(turn), "name"), &out->target);
    if (!error && state && out->target->class->check_state)
        error = out->target->class->check_state(turn->arena, out->target, state);
    return error ? error : copy_data(turn->arena, data, &out->cue.data);
}

static void leave_way_back(struct turn *turn, const json *custom_data)
{
    struct arena *arena = turn->arena;
    json *origins = json_new_array(arena), *origin = json_push(arena, origins, json_new_object(arena));
    json_set_text(arena, origin, "name", turn->row.agent);
    json_set(arena, origin, "custom_data", state_get(turn->state, STATE_CUSTOM_DATA));
    JSON_EACH (earlier, state_get(turn->state, STATE_ORIGINS))
        if (earlier.index + 1 < SWITCH_MAX_ORIGINS)
            json_push(arena, origins, earlier.value);
    turn_set_state(turn, STATE_ORIGINS, origins);
    turn_set_state(turn, STATE_CUSTOM_DATA, custom_data);
}

static void take_way_back(struct turn *turn)
{
    json *origins = json_new_array(turn->arena);
    JSON_EACH (origin, state_get(turn->state, STATE_ORIGINS))
        if (origin.index)
            json_push(turn->arena, origins, origin.value);
    turn_set_state(turn, STATE_CUSTOM_DATA, json_get(latest_origin(turn), "custom_data"));
    turn_set_state(turn, STATE_ORIGINS, origins);
}

void switch_keep_returned_data(struct turn *turn, const json *data)
{
    json *merged = json_new_object(turn->arena);
    json_merge(turn->arena, merged, state_get(turn->state, STATE_CUSTOM_DATA));
    json_merge(turn->arena, merged, data);
    turn_set_state(turn, STATE_CUSTOM_DATA,
                   json_print(turn->arena, merged).length > SWITCH_MAX_DATA_BYTES ? data : merged);
}

void switch_record(struct turn *turn, const struct responder *target)
{
    json *handoff = json_new_object(turn->arena);
    json_set_text(turn->arena, handoff, "from", turn->row.agent);
    json_set_text(turn->arena, handoff, "to", target->name);
    json *earlier = json_new_object(turn->arena);
    json_merge(turn->arena, earlier, state_get(turn->state, STATE_EARLIER_AGENTS));
    json_set_boolean(turn->arena, earlier, turn->row.agent, true);
    turn_set_state(turn, STATE_EARLIER_AGENTS, earlier);
    turn->row.agent = target->name;
    state_drop_responder_keys(turn->state);
    alarm_cancel(turn);
    turn_announce(turn, EVENT_HANDOFF, handoff);
}

void switch_apply(struct turn *turn, const struct switch_plan *plan)
{
    turn->inner->on_interrupt = NULL;
    if (++turn->inner->switch_count > SWITCH_MAX_PER_INPUT && !turn->inner->end_reason)
        turn->inner->end_reason = "too_many_switches";
    if (turn->inner->end_reason) {
        turn_finish(turn, NULL);
        return;
    }
    if (plan->cue.kind == CUE_RETURN)
        take_way_back(turn);
    else if (plan->leaves_way_back)
        leave_way_back(turn, plan->cue.data);
    const char *from = turn->row.agent;
    switch_record(turn, plan->target);
    operator_follow_switch(turn, from, plan->target->is_listener);
    if (turn->is_interrupted)
        turn_finish(turn, NULL);
    else
        plan->target->class->respond(turn, plan->target, &plan->cue);
}
