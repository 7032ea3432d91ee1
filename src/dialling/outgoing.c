#include "dialling/outgoing.h"

#include "base/moment.h"
#include "base/token.h"
#include "conversation/call/call_control.h"
#include "conversation/settings.h"

#include <sys/param.h>

enum { MAX_DAYS_AHEAD = 367 };

static bool has_schedule(const struct hours *hours, const char *name)
{
    LIST_EACH (schedule, hours->schedules)
        if (text_equal(schedule->name, name))
            return true;
    return false;
}

struct error *outgoing_next_opening(struct arena *arena, const struct catalog *catalog, const json *plan,
                                    int64_t from_ms, int64_t *out_ms)
{
    const struct settings *settings = settings_of(catalog);
    const json *wanted = json_get(plan, "hours");
    const char *name = json_text(wanted);
    struct hours hours = name ? settings->hours : (struct hours){0};
    json *own = json_new_object(arena);
    json_set(arena, own, "hours", name ? NULL : wanted);
    struct error *error = hours_compile(arena, own, &hours);
    if (name && !has_schedule(&hours, name))
        error = error_at(
            arena, error_new(arena, ERROR_INVALID, "there are no hours \"%s\"; add them under settings.hours", name),
            "hours");
    *out_ms = hours_next_opening(&hours, name, settings->timezone, from_ms);
    return error;
}

static struct error *choose_first_time(struct arena *arena, const struct catalog *catalog, const json *wish,
                                       struct call_row *row)
{
    const char *not_before = json_get_text(wish, "not_before");
    int64_t earliest = row->created_at;
    if (not_before && (!moment_read_datetime(not_before, settings_of(catalog)->timezone, &earliest) ||
                       earliest > row->created_at + ((int64_t)MAX_DAYS_AHEAD * DAY_MS)))
        return error_at(arena,
                        error_new(arena, ERROR_INVALID, "must be a time within a year, such as 2027-01-31T14:30+03:00"),
                        "not_before");
    return outgoing_next_opening(arena, catalog, wish, MAX(earliest, row->created_at), &row->due_at);
}

static struct error *write_plan(struct arena *arena, const json *wish, enum number_source source, struct slice *out)
{
    static const char *const kept[] = {"hours", "groups", "call_parameters"};
    json *plan = json_new_object(arena);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        json_set(arena, plan, kept[i], json_get(wish, kept[i]));
    int64_t pause_ms = config_duration_ms(wish, "retry_after");
    json_set_integer(arena, plan, "pause_ms", pause_ms);
    json_set_boolean(arena, plan, "is_from_talk", source == NUMBER_FROM_TALK);
    json_set_boolean(arena, plan, "takes_any_trunk", !json_get(wish, "trunk"));
    *out = json_print(arena, plan);
    return pause_ms < SECOND_MS || pause_ms > 7 * DAY_MS
               ? error_at(arena, error_new(arena, ERROR_INVALID, "must be from 1s to 7d"), "retry_after")
               : NULL;
}

struct error *outgoing_plan(struct arena *arena, const struct catalog *catalog, const json *wish,
                            enum number_source source, struct call_row *out)
{
    const json *customer_id = json_get(wish, "customer_id");
    struct trunk_choice choice = {json_get_text(wish, "agent"), json_to_text(arena, json_get(wish, "to")).data, source,
                                  json_get_text(wish, "trunk")};
    *out = (struct call_row){.id = token_new_id(arena, "call_"),
                             .agent = choice.agent,
                             .customer_id = customer_id ? json_to_text(arena, customer_id).data : NULL,
                             .max_attempts = json_get_integer(wish, "max_attempts"),
                             .status = "queued"};
    out->created_at = out->updated_at = clock_now_ms();
    struct error *error = call_check_speaker(arena, catalog, out->agent, json_get(wish, "groups"));
    if (error)
        return error_at(arena, error, "agent");
    if ((error = trunk_choose(arena, catalog, &choice)))
        return error;
    out->trunk = text_copy(arena, choice.trunk->name);
    out->phone_number = choice.number;
    error = choose_first_time(arena, catalog, wish, out);
    return error ? error : write_plan(arena, wish, source, &out->plan);
}

bool outgoing_may_move(struct arena *arena, const struct call_row *call, const struct trunk *trunk)
{
    const json *plan = json_parse_or_null(arena, call->plan);
    enum number_source source = json_is_true(json_get(plan, "is_from_talk")) ? NUMBER_FROM_TALK : NUMBER_FROM_BACKEND;
    /* On another PBX an extension is another person. */
    return json_is_true(json_get(plan, "takes_any_trunk")) && *call->phone_number == '+' &&
           !trunk_check_number(arena, trunk, call->phone_number, source);
}
