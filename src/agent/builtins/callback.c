#include "agent/builtins/callback.h"

#include "base/clock.h"
#include "base/moment.h"
#include "dialling/promise.h"
#include "locale/phone.h"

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

static const json *hours_for_retries(struct turn *turn, const json *config)
{
    json *lines = json_new_array(turn->arena);
    LIST_EACH (schedule, turn->settings->hours.schedules)
        JSON_EACH (line, schedule->lines)
            json_push(turn->arena, lines, line.value);
    return json_get(config, "hours") ? json_get(config, "hours") : json_count(lines) ? lines : NULL;
}

struct error *callback_schedule(struct builtin_scope *scope, const struct builtin *builtin, const json *arguments,
                                json *result)
{
    struct turn *turn = scope->turn;
    struct promise_terms terms = {.reason = json_get(arguments, "reason"),
                                  .is_dialled = !json_is_false(json_get(builtin->config, "dial")),
                                  .hours = hours_for_retries(turn, builtin->config),
                                  .max_attempts = DIAL_ATTEMPTS,
                                  .retry_after_ms = 10LL * MINUTE_MS};
    struct error *error = choose_time(turn, json_get_text(builtin->config, "hours"), arguments, &terms.due_at);
    if (error || (error = choose_number(turn, arguments, &terms.phone_number)) ||
        (error = promise_callback(turn, &terms)))
        return error;
    json_set_text(turn->arena, result, "scheduled_for", format_time(turn, terms.due_at));
    json_set_text(turn->arena, result, "phone_number", terms.phone_number);
    scope->effects.reply = builtin_phrase(scope, builtin);
    return NULL;
}
