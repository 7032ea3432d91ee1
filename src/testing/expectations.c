#include "testing/expectations.h"

#include "testing/suite.h"

/* An expected object may leave keys out. Null expects a key to be missing or null. */
static bool is_like(const json *actual, const json *expected)
{
    if (json_is_nothing(expected))
        return json_is_nothing(actual);
    if (!json_count(expected) || json_type(actual) != json_type(expected))
        return json_equal(actual, expected) || (json_is_object(actual) && json_is_object(expected));
    JSON_EACH (member, expected)
        if (!is_like(member.key ? json_get(actual, member.key) : json_at(actual, member.index), member.value))
            return false;
    return json_is_object(expected) || json_count(actual) == json_count(expected);
}

static struct error *differs(struct arena *arena, const char *key, const char *expected, const char *actual)
{
    return error_at(
        arena, error_new(arena, ERROR_INVALID, "expected %s\n  but got  %s", expected, *actual ? actual : "nothing"),
        key);
}

static const char *shown(struct arena *arena, const json *value)
{
    return json_to_text(arena, json_is_nothing(value) || (json_is_array(value) && !json_count(value)) ? NULL : value)
        .data;
}

static struct error *check_calls(struct arena *arena, const json *step, const struct happenings *happenings)
{
    struct error *errors = NULL;
    struct buffer made = {.arena = arena};
    JSON_EACH (call, happenings->calls)
        buffer_join(&made, ", ",
                    text_format(arena, "%s %s", json_get_text(call.value, "name"),
                                shown(arena, json_get(call.value, "arguments"))));
    JSON_EACH (expected, json_get(step, "calls")) {
        bool was_made = false;
        JSON_EACH (call, happenings->calls)
            was_made |= text_equal(json_get_text(call.value, "name"), expected.key) &&
                        (json_is_nothing(expected.value) || is_like(json_get(call.value, "arguments"), expected.value));
        if (!was_made)
            error_append(&errors, differs(arena, "calls",
                                          text_format(arena, "%s %s", expected.key, shown(arena, expected.value)),
                                          buffer_text(&made)));
    }
    JSON_EACH (name, json_get(step, "not_calls"))
        if (json_has_text(happenings->asked, json_text(name.value)))
            error_append(&errors,
                         differs(arena, "not_calls", text_format(arena, "no call of %s", json_text(name.value)),
                                 shown(arena, happenings->asked)));
    return errors;
}

static struct error *check_text(struct arena *arena, const json *step, const char *key, const char *text,
                                bool must_match)
{
    struct error *errors = NULL;
    JSON_EACH (pattern, suite_as_list(arena, json_get(step, key))) {
        const struct regex *regex;
        struct error *error = suite_compile_pattern(arena, json_text(pattern.value), &regex);
        if (!error && (!text || regex_search(regex, slice_of(text)) != (must_match ? REGEX_MATCH : REGEX_NO_MATCH)))
            error =
                differs(arena, key,
                        text_format(arena, "text %s /%s/", must_match ? "with" : "without", json_text(pattern.value)),
                        text ? text : "");
        error_append(&errors, error);
    }
    return errors;
}

static struct error *check_state(struct arena *arena, const json *step, const char *key, const json *actual)
{
    const json *expected = json_get(step, key);
    return expected && !is_like(actual, expected) ? differs(arena, key, shown(arena, expected), shown(arena, actual))
                                                  : NULL;
}

struct error *expectations_check(struct arena *arena, const json *step, const struct happenings *happenings)
{
    const char *handoff = json_get_text(step, "handoff");
    struct error *errors = check_calls(arena, step, happenings);
    if (handoff && !json_has_text(happenings->handoffs, handoff))
        error_append(&errors, differs(arena, "handoff", text_format(arena, "a handoff to %s", handoff),
                                      shown(arena, happenings->handoffs)));
    error_append(&errors, check_state(arena, step, "fields", json_get(happenings->conversation, "collectedFields")));
    static const char *const recorded[] = {"status", "variables", "customer_id", "form_status", "submit_status"};
    for (size_t i = 0; i < COUNT_OF(recorded); i++)
        error_append(&errors, check_state(arena, step, recorded[i], json_get(happenings->conversation, recorded[i])));
    error_append(&errors, check_text(arena, step, "approval", json_text(happenings->approval), true));
    error_append(&errors, check_text(arena, step, "says", buffer_text(&happenings->text), true));
    error_append(&errors, check_text(arena, step, "not_says", buffer_text(&happenings->text), false));
    return errors;
}
