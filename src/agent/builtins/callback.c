#include "agent/builtins/callback.h"

#include "base/clock.h"
#include "base/moment.h"
#include "dialling/outgoing.h"
#include "locale/phone.h"
#include "store/rows/callbacks.h"

enum { MAX_DAYS_AHEAD = 366, DIAL_ATTEMPTS = 3 };

struct error *callback_prepare(struct compilation *compilation, struct builtin_definition *definition)
{
    struct arena *arena = compilation->arena;
    const struct settings *settings = settings_require(compilation);
    const char *name = json_get_text(definition->config, "hours");
    if (!settings)
        return NULL;
    struct buffer open = {.arena = arena};
    LIST_EACH (schedule, settings->hours.schedules)
        JSON_EACH (line, !name || text_equal(name, schedule->name) ? schedule->lines : NULL)
            buffer_join(&open, "; ", json_text(line.value));
    if (name && !open.length)
        return error_at(
            arena, error_new(arena, ERROR_INVALID, "there are no hours \"%s\"; add them under settings.hours", name),
            "hours");
    if (open.length)
        definition->description = text_format(arena, "%s Opening hours: %s.", definition->description, open.data);
    return phone_prepare(arena, settings->phone_region);
}

static const char *format_time(struct turn *turn, int64_t time_ms)
{
    struct tm local = clock_local(turn->settings->timezone, time_ms);
    return clock_format_local(turn->arena, &local);
}

static struct error *choose_time(struct turn *turn, const char *hours, const json *arguments, int64_t *out)
{
    struct arena *arena = turn->arena;
    const char *zone = turn->settings->timezone, *at = json_get_text(arguments, "at");
    int64_t now = clock_now_ms();
    *out = now + (json_get_integer(arguments, "in_minutes") * MINUTE_MS);
    if (at ? !moment_read_datetime(at, zone, out) : !json_get(arguments, "in_minutes"))
        return error_new(arena, ERROR_INVALID_ARGUMENTS, "give at, as in 2027-01-31T14:30, or in_minutes");
    if (*out < now - MINUTE_MS || *out > now + ((int64_t)MAX_DAYS_AHEAD * DAY_MS))
        return error_new(arena, ERROR_INVALID_ARGUMENTS, "the time must be within a year from now, which is %s",
                         format_time(turn, now));
    int64_t opening = hours_next_opening(&turn->settings->hours, hours, zone, *out);
    if (opening == *out)
        return NULL;
    return error_new(
        arena, ERROR_INVALID_ARGUMENTS,
        "that is outside the opening hours; the next time within them is %s. Agree on a time with the user",
        format_time(turn, opening));
}

static struct error *choose_number(struct turn *turn, const json *arguments, const char **out)
{
    const char *given = json_get_text(arguments, "phone_number"), *region = turn->settings->phone_region;
    bool is_given = given && *given;
    *out = is_given ? phone_normalize(turn->arena, given, region) : state_text(turn->state, STATE_PHONE_NUMBER);
    if (*out)
        return NULL;
    return error_new(turn->arena, ERROR_INVALID_ARGUMENTS, "phone_number %s",
                     is_given ? phone_demand(region) : "is needed, since the user's is not known; ask for it");
}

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

static const json *hours_for_retries(struct turn *turn, const json *config)
{
    json *lines = json_new_array(turn->arena);
    LIST_EACH (schedule, turn->settings->hours.schedules)
        JSON_EACH (line, schedule->lines)
            json_push(turn->arena, lines, line.value);
    return json_get(config, "hours") ? json_get(config, "hours") : json_count(lines) ? lines : NULL;
}

/* Whoever picks up may be someone else, so the call gets no customer_id. */
static struct error *plan_call(struct turn *turn, const json *config, const json *callback, struct call_row *out)
{
    struct arena *arena = turn->arena;
    json *wish = json_new_object(arena), *parameters = json_set_object(arena, wish, "call_parameters");
    json_merge(arena, parameters, state_get(turn->state, STATE_CALL_PARAMETERS));
    json_set(arena, parameters, "callback_reason", json_get(callback, "reason"));
    json_set(arena, wish, "agent", json_get(callback, "agent"));
    json_set(arena, wish, "to", json_get(callback, "phone_number"));
    json_set(arena, wish, "not_before", json_get(callback, "at"));
    json_set(arena, wish, "groups", state_get(turn->state, STATE_GROUPS));
    json_set(arena, wish, "hours", hours_for_retries(turn, config));
    json_set_integer(arena, wish, "max_attempts", DIAL_ATTEMPTS);
    json_set_text(arena, wish, "retry_after", "10m");
    struct error *error = outgoing_plan(arena, turn->catalog, wish, NUMBER_FROM_TALK, out);
    out->callback_of = turn->row.id;
    if (error || state_get(turn->state, STATE_TEST))
        out->id = NULL;
    return error && error->code != ERROR_CONFLICT
               ? error_new(arena, ERROR_INVALID_ARGUMENTS, "that number cannot be called from here; ask for another")
               : NULL;
}

struct error *callback_schedule(struct builtin_scope *scope, const struct builtin *builtin, const json *arguments,
                                json *result)
{
    struct turn *turn = scope->turn;
    struct arena *arena = turn->arena;
    struct promise *promise = ARENA_NEW(arena, struct promise);
    struct callback_row *row = &promise->row;
    const char *number = NULL;
    struct error *error = choose_time(turn, json_get_text(builtin->config, "hours"), arguments, &row->due_at);
    if (error || (error = choose_number(turn, arguments, &number)))
        return error;
    json *callback = json_new_object(arena);
    json_set_text(arena, callback, "at", format_time(turn, row->due_at));
    json_set_text(arena, callback, "phone_number", number);
    json_set(arena, callback, "reason", json_get(arguments, "reason"));
    json_set_text(arena, callback, "agent", turn->row.agent);
    if (!json_is_false(json_get(builtin->config, "dial")) &&
        (error = plan_call(turn, builtin->config, callback, &promise->call)))
        return error;
    json_set_text(arena, callback, "call_id", promise->call.id);
    turn_set_state(turn, STATE_CALLBACK, callback);
    turn_announce(turn, EVENT_CALLBACK_SCHEDULED, callback);
    row->conversation = turn->row.id;
    row->details = json_print(arena, callback);
    if (!state_get(turn->state, STATE_TEST))
        turn_write_with_log(turn, (struct side_write){store_promise, .data = promise});
    json_set(arena, result, "scheduled_for", json_get(callback, "at"));
    json_set_text(arena, result, "phone_number", number);
    scope->effects.reply = builtin_phrase(scope, builtin);
    return NULL;
}
