#include "agent/before_start.h"

#include "conversation/context.h"
#include "conversation/findings.h"
#include "conversation/functions/function_calls.h"
#include "conversation/start.h"

/* Lives in the turn's arena. */
struct gathering {
    struct turn *turn;
    LIST(struct tool_outcome) outcomes; /* copies, in the owner's order */
    size_t unfinished;
    void (*on_done)(void *user);
    void *user;
};

/* A server that is slow to list its functions cannot be cancelled, so this may outlive its turn. */
struct look_up {
    struct arena *arena;
    struct dialog *dialog;
    const struct catalog *catalog;
    struct caller caller;
    struct toolset toolset;
    struct function function;
    struct dispatch *dispatch;
    struct timer deadline;

    struct gathering *gathering; /* NULL once the conversation has gone on */
    size_t index;
    const json *call;
};

static struct error *compile_one(struct compilation *compilation, const char *text, const struct tool_list *own_tools,
                                 struct function_ref *out)
{
    struct error *error = function_ref_compile(compilation, text, own_tools, out);
    if (!error && out->function && out->function->question)
        return error_new(compilation->arena, ERROR_INVALID,
                         "%s needs approval, which nobody can give before the start; set its confirm to false", text);
    return error;
}

struct error *before_start_compile(struct compilation *compilation, const json *config,
                                   const struct tool_list *own_tools, struct look_ups *out)
{
    struct arena *arena = compilation->arena;
    struct error *errors = NULL;
    for (size_t i = 0; i < (json_is_string(config) ? 1 : json_count(config)); i++) {
        struct function_ref ref = {0};
        struct error *error =
            compile_one(compilation, json_text(json_is_string(config) ? config : json_at(config, i)), own_tools, &ref);
        error_append(&errors, json_is_string(config) ? error : error_at_index(arena, error, i));
        LIST_PUSH(arena, out->list, ref);
    }
    return errors;
}

/* What a secret key sent is worth more than what was found, and what a guest sent less. */
static void add_call_parameters(struct turn *turn, const json *found)
{
    json *parameters = json_new_object(turn->arena);
    json_merge(turn->arena, parameters, state_get(turn->state, STATE_CALL_PARAMETERS));
    JSON_EACH (field, found)
        if (turn->input->is_guest || json_is_nothing(json_get(parameters, field.key)))
            json_set(turn->arena, parameters, field.key, field.value);
    start_set_call_parameters(turn, parameters);
}

static void add_flat_fields(struct arena *arena, json *found, const json *result)
{
    JSON_EACH (field, json_is_object(result) ? result : NULL) {
        bool is_flat = !json_is_nothing(field.value) && !json_is_object(field.value) && !json_is_array(field.value);
        if (is_flat && json_count(found) < CONTEXT_MAX_KEYS && !json_get(found, field.key))
            json_set(arena, found, field.key, field.value);
    }
}

/* Asked for no number, or for "anonymous", a backend may well answer with its first record. */
static bool says_who_it_is(const struct turn *turn)
{
    if (state_get(turn->state, STATE_PHONE_NUMBER) || text_equal(context_channel(turn->state), "phone"))
        return context_trusted_number(turn->state);
    return json_count(state_get(turn->state, STATE_CALL_PARAMETERS));
}

/* In the owner's order, so that nothing depends on which answered first. One that found a stranger is left out. */
static void take_outcomes(const struct gathering *gathering)
{
    struct turn *turn = gathering->turn;
    json *found = json_new_object(turn->arena);
    bool is_verified = !state_get(turn->state, STATE_STARTED_BY_GUEST);
    bool may_identify = turn->row.customer_id || says_who_it_is(turn);
    LIST_EACH (outcome, gathering->outcomes)
        if (!is_verified ||
            ((may_identify || !outcome->findings.customer_id) && !findings_apply(turn, &outcome->findings)))
            add_flat_fields(turn->arena, found, outcome->result);
    add_call_parameters(turn, found);
    gathering->on_done(gathering->user);
}

static void go_on(struct look_up *look_up, const struct tool_outcome *outcome)
{
    struct gathering *gathering = look_up->gathering;
    if (!gathering)
        return;
    struct turn *turn = gathering->turn;
    look_up->gathering = NULL;
    timer_stop(&look_up->deadline);
    gathering->outcomes.items[look_up->index] =
        (struct tool_outcome){.result = json_get(calls_log_result(turn, look_up->call, outcome), "result"),
                              .findings = {.variables = json_clone(turn->arena, outcome->findings.variables),
                                           .customer_id = text_copy(turn->arena, outcome->findings.customer_id)}};
    if (!--gathering->unfinished)
        take_outcomes(gathering);
}

static void on_outcome(void *data, const struct tool_outcome *outcome)
{
    static const struct error unapproved = {ERROR_DECLINED, "it needs approval, which nobody can give yet", ""};
    struct look_up *look_up = data;
    const struct catalog *catalog = look_up->catalog;
    go_on(look_up, outcome->question ? &(struct tool_outcome){.error = &unapproved} : outcome);
    timer_close(&look_up->deadline);
    dialog_let_go(look_up->dialog);
    arena_free(look_up->arena);
    catalog->unref(catalog);
}

static void on_deadline(void *data)
{
    static const struct error late = {ERROR_TIMEOUT, "no answer within 2s, so the conversation began without it", ""};
    struct look_up *look_up = data;
    if (look_up->dispatch)
        dispatch_interrupt(look_up->dispatch);
    go_on(look_up, &(struct tool_outcome){.error = &late, .duration_ms = BEFORE_START_MS});
}

/* Whatever its method, it is a read here. If it declares no parameters, it gets both values all the same. */
static const json *adapt(struct look_up *look_up, const struct function *function, const json *values)
{
    look_up->function = *function;
    look_up->function.is_write = false;
    if (json_count(json_get(function->signature.parameters, "properties")))
        return function_pick_arguments(look_up->arena, function, values);
    look_up->function.schema = schema_compile_embedded(look_up->arena, json_new_object(look_up->arena));
    return values;
}

static json *who_is_calling(struct arena *arena, const json *context)
{
    json *values = json_new_object(arena);
    json_set(arena, values, "phone_number", json_get(context, "phone_number"));
    json_set(arena, values, "direction", json_get(context, "direction"));
    return values;
}

static void on_tools_ready(void *data)
{
    struct look_up *look_up = data;
    const struct function *function = NULL;
    struct error *error = toolset_find(&look_up->toolset, &function);
    if (error || !look_up->gathering) {
        on_outcome(look_up, &(struct tool_outcome){.error = error});
        return;
    }
    look_up->dispatch = dispatch_start(&(struct dispatch_request){
        .runtime = look_up->toolset.runtime,
        .function = &look_up->function,
        .arguments = adapt(look_up, function, who_is_calling(look_up->arena, look_up->caller.context)),
        .caller = &look_up->caller,
        .on_done = on_outcome,
        .user = look_up});
}

static void start_look_up(struct gathering *gathering, const struct function_ref *ref, size_t index)
{
    struct turn *turn = gathering->turn;
    struct arena *arena = arena_new();
    struct caller caller = context_of_turn(turn);
    const json *values = who_is_calling(turn->arena, caller.context);
    caller.context = json_clone(arena, caller.context);
    /* Looking a caller's number up is what the owner has asked for. What is found stays as unverified as it. */
    json *trusted = json_clone(arena, caller.trusted);
    json_set(arena, trusted, "phone_number", json_get(caller.context, "phone_number"));
    caller.trusted = trusted;
    caller.attempter = (struct attempter){0}; /* the user has guessed nothing */
    caller.user_token = text_copy(arena, caller.user_token);
    struct look_up *look_up = ARENA_NEW(arena, struct look_up);
    *look_up = (struct look_up){arena,
                                turn_hold_dialog(turn),
                                turn->catalog,
                                caller,
                                .gathering = gathering,
                                .index = index,
                                .call = json_at(calls_one(turn, ref->name, values), 0)};
    turn->catalog->ref(turn->catalog);
    calls_log_start(turn, look_up->call, values, false);
    timer_start(&look_up->deadline, turn->runtime->loop, BEFORE_START_MS, on_deadline, look_up);
    look_up->toolset = function_ref_toolset(arena, ref, turn->runtime, &look_up->caller);
    look_up->toolset.on_ready = on_tools_ready;
    look_up->toolset.user = look_up;
    toolset_open(&look_up->toolset);
}

void before_start_run(struct turn *turn, const struct look_ups *look_ups, void (*on_done)(void *user), void *user)
{
    struct gathering *gathering = ARENA_NEW(turn->arena, struct gathering);
    *gathering = (struct gathering){.turn = turn, .unfinished = look_ups->list.count, .on_done = on_done, .user = user};
    LIST_EACH (ref, look_ups->list) {
        LIST_PUSH(turn->arena, gathering->outcomes, (struct tool_outcome){0});
        start_look_up(gathering, ref, gathering->outcomes.count - 1);
    }
}
