#include "scenario/call_services.h"

#include "base/clock.h"
#include "conversation/pushes.h"
#include "dialling/outgoing.h"
#include "dialling/promise.h"
#include "store/rows/workspace_rows.h"

#include <sys/param.h>

enum { MAX_REPORT_BYTES = 64 * 1024, MAX_REDIAL_ATTEMPTS = 5 };

static struct error *give_history(struct turn *turn, [[maybe_unused]] const json *request, const json **out)
{
    json *messages = json_new_array(turn->arena);
    LIST_EACH (event, turn_events(turn)) {
        if (!event_is(event, EVENT_MESSAGE))
            continue;
        json *message = json_push(turn->arena, messages, json_new_object(turn->arena));
        json_set(turn->arena, message, "role", json_get(event->data, "role"));
        json_set(turn->arena, message, "text", json_get(event->data, "text"));
        json_set_integer(turn->arena, message, "seq", event->seq);
        json_set_integer(turn->arena, message, "at", event->created_at);
    }
    *out = messages;
    return NULL;
}

static struct error *create_event(struct turn *turn, const json *request, const json **out)
{
    const char *id = NULL;
    struct error *error = push_schedule(turn, json_get_text(request, "name"), json_get(request, "data"),
                                        json_get_integer(request, "at"), &id);
    *out = json_new_text(turn->arena, id);
    return error;
}

static struct error *cancel_event(struct turn *turn, const json *request, [[maybe_unused]] const json **out)
{
    push_cancel(turn, json_get_text(request, "id"));
    return NULL;
}

static struct error *create_link(struct turn *turn, const json *request, const json **out)
{
    const char *id = NULL, *base = turn->runtime->public_url;
    struct error *error = push_make_link(turn, json_get_text(request, "name"), json_get(request, "data"), &id);
    if (error)
        return error;
    json *made = json_new_object(turn->arena);
    json_set_text(turn->arena, made, "id", id);
    json_set_text(turn->arena, made, "link",
                  text_format(turn->arena, "%s" PUSH_PATH "/%s", base ? base : "",
                              workspace_marked(turn->arena, turn->runtime->store, id)));
    *out = made;
    return NULL;
}

/* Gives whether a call was planned. In a chat there is no number, and JAICP does nothing there either. */
static struct error *redial(struct turn *turn, const json *request, const json **out)
{
    int64_t attempts = json_get_integer(request, "attempts"), pause_ms = json_get_integer(request, "pause_ms");
    struct promise_terms terms = {.phone_number = state_text(turn->state, STATE_PHONE_NUMBER),
                                  .is_dialled = true,
                                  .hours = json_get(request, "hours"),
                                  .max_attempts = MIN(MAX(attempts, 1), MAX_REDIAL_ATTEMPTS),
                                  .retry_after_ms = MIN(MAX(pause_ms, SECOND_MS), 7LL * DAY_MS)};
    int64_t from = MAX(json_get_integer(request, "from"), clock_now_ms());
    if (from > clock_now_ms() + (366LL * DAY_MS))
        return error_new(turn->arena, ERROR_INVALID, "startDateTime must be within a year");
    struct error *error = outgoing_next_opening(turn->arena, turn->catalog, request, from, &terms.due_at);
    if (error || !terms.phone_number ||
        (json_get(request, "until") && terms.due_at > json_get_integer(request, "until")))
        return error;
    *out = json_new_boolean(turn->arena, true);
    return promise_callback(turn, &terms);
}

const json *call_services_answer(struct turn *turn, const json *request)
{
    static const struct {
        const char *name;
        struct error *(*run)(struct turn *turn, const json *request, const json **out);
    } services[] = {{"history", give_history},
                    {"createEvent", create_event},
                    {"cancelEvent", cancel_event},
                    {"createPushback", create_link},
                    {"redial", redial}};
    json *answer = json_new_object(turn->arena);
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        if (!text_equal(services[i].name, json_get_text(request, "do")))
            continue;
        const json *value = NULL;
        const struct error *error = services[i].run(turn, json_clone(turn->arena, request), &value);
        json_set(turn->arena, answer, error ? "error" : "value",
                 error ? json_new_text(turn->arena, error->message) : value);
    }
    return answer;
}

struct error *call_services_report(struct turn *turn, const json *report)
{
    if (!json_is_object(report))
        return NULL;
    struct arena *arena = turn->arena;
    const json *earlier = state_get(turn->state, STATE_REPORT);
    json *merged = json_new_object(arena), *data = json_new_object(arena);
    json_merge(arena, merged, earlier);
    json_merge(arena, merged, report);
    json_merge(arena, data, json_get(earlier, "data"));
    json_merge(arena, data, json_is_object(json_get(report, "data")) ? json_get(report, "data") : NULL);
    json_set(arena, merged, "data", data);
    if (json_written_bytes(merged) > MAX_REPORT_BYTES)
        return error_new(arena, ERROR_TOO_LARGE, "this turn's report is not kept: the whole would be over %d bytes",
                         MAX_REPORT_BYTES);
    turn_set_state(turn, STATE_REPORT, json_clone(arena, merged));
    return NULL;
}
