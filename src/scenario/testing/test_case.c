#include "scenario/testing/test_case.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct error *step_function(struct test_case *test, const json *step);

#define FAILURE(test, ...) error_new((test)->arena, ERROR_INVALID, __VA_ARGS__)

static const json *text_reply(const struct test_case *test, size_t index)
{
    JSON_EACH (reply, json_get(test->output, "replies"))
        if (text_equal(json_get_text(reply.value, "type"), "text") && index-- == 0)
            return reply.value;
    return NULL;
}

static const char *text_of(const struct test_case *test, const json *reply)
{
    return json_to_text(test->arena, json_get(reply, "text")).data;
}

/* A turn with no <a> is not checked, but one with some must have them all. */
static struct error *check_none_left(const struct test_case *test)
{
    const json *left = test->checked_texts ? text_reply(test, test->checked_texts) : NULL;
    return left ? FAILURE(test, "one more reply came before this: \"%s\"", text_of(test, left)) : NULL;
}

static void on_output(void *data, const json *output)
{
    struct test_case *test = data;
    test->output = redact_json(test->arena, test->scenario->redactor, output);
    test->is_turn_over = true;
}

static struct error *play(struct test_case *test, const char *target)
{
    struct arena *arena = test->arena;
    struct error *error = check_none_left(test);
    if (error)
        return error;
    json *input = json_copy(arena, test->input);
    json_set(arena, input, "request", test->request);
    json_set(arena, input, "test", test->settings);
    json_set_text(arena, input, "target", target);
    test->unmocked = NULL;
    test->checked_texts = 0;
    test->is_turn_over = false;
    test->job = (struct job){.arena = arena,
                             .input = input,
                             .user_key = "test",
                             .on_question = mocks_answer,
                             .on_done = on_output,
                             .user = test};
    runner_submit(test->scenario->runner, test->tests->runtime->loop, &test->job);
    loop_run_until(test->tests->runtime->loop, &test->is_turn_over);
    json_set(arena, test->input, "memory", json_clone(arena, json_get(test->output, "memory")));
    json_set(arena, test->input, "client", json_get(test->output, "client"));
    json_remove(test->settings, "random");
    json_remove(test->request, "query");
    json_remove(test->request, "event");
    const char *failure =
        json_is_true(json_get(test->output, "isHandled")) ? NULL : json_get_text(test->output, "error");
    return failure ? FAILURE(test, "%s", failure) : NULL;
}

static struct error *send_text(struct test_case *test, const json *step)
{
    json_set_text(test->arena, test->request, element_is(step, "q") ? "query" : "event", element_text(step));
    return play(test, NULL);
}

static struct error *send_request(struct test_case *test, const json *step)
{
    json *request, *lasting = test->request;
    struct error *error = element_json(test->arena, step, &request);
    if (error)
        return error;
    test->request = json_copy(test->arena, lasting);
    json_merge(test->arena, test->request, json_is_object(request) ? request : NULL);
    error = play(test, NULL);
    test->request = lasting;
    return error;
}

static struct error *fire_timer(struct test_case *test, [[maybe_unused]] const json *step)
{
    const char *state = json_text(json_pointer(test->output, "/timer/state"));
    json_set_text(test->arena, test->request, "query", "");
    return state ? play(test, state) : FAILURE(test, "no timer is set");
}

static struct error *set_json(struct test_case *test, const json *step)
{
    const char *variable = element_attribute(step, "var");
    json *value;
    struct error *error = element_json(test->arena, step, &value);
    if (error)
        return error;
    if (!element_is(step, "context"))
        json_set(test->arena, test->request, element_is(step, "rawRequest") ? "rawRequest" : "data", value);
    else if (text_equal(variable, "client"))
        json_set(test->arena, test->input, "client", value);
    else if (text_equal(variable, "session"))
        json_set(test->arena, json_get(test->input, "memory"), "session", value);
    else
        return FAILURE(test, "<context> needs var=\"session\" or var=\"client\"");
    return NULL;
}

static struct error *set_state(struct test_case *test, const json *step)
{
    const char *path = path_resolve(test->arena, "/", element_text(step));
    json_set_text(test->arena, json_get(test->input, "memory"), "state", path);
    return map_get(test->scenario->project.states, path) ? NULL : FAILURE(test, "there is no state %s", path);
}

static struct error *set_clock(struct test_case *test, const json *step)
{
    struct tm time = {0};
    if (!strptime(element_text(step), "%Y-%m-%d %H:%M:%S", &time) &&
        !strptime(element_text(step), "%Y-%m-%dT%H:%M:%S", &time))
        return FAILURE(test, "<dateTime> must be like 2027-03-01 09:00:00");
    json_set_integer(test->arena, test->settings, "now", timegm(&time) * 1000);
    return NULL;
}

static struct error *set_random(struct test_case *test, const json *step)
{
    json *numbers = json_get(test->settings, "random") ? json_get(test->settings, "random")
                                                       : json_set_array(test->arena, test->settings, "random");
    for (char *rest = text_copy(test->arena, element_text(step)); (rest = strpbrk(rest, "0123456789"));)
        json_push(test->arena, numbers, json_new_integer(test->arena, strtol(rest, &rest, 10)));
    return NULL;
}

static struct error *add_mock(struct test_case *test, const json *step)
{
    LIST_PUSH(test->arena, test->mocks, step);
    return NULL;
}

static struct error *check_path(const struct test_case *test, const json *step, const char *attribute, const json *got)
{
    const char *wanted = element_attribute(step, attribute);
    return !wanted || text_equal(path_resolve(test->arena, "/", wanted), json_text(got))
               ? NULL
               : FAILURE(test, "expected %s %s, but got %s", attribute, wanted,
                         json_text(got) ? json_text(got) : "none");
}

static struct error *check_answer(struct test_case *test, const json *step)
{
    const json *reply = text_reply(test, test->checked_texts++), *state = json_get(reply, "state");
    const char *wanted = element_text(step);
    /* A lone <a state="…"/> may check a turn that says nothing. */
    if (!reply && (*wanted || test->checked_texts > 1))
        return FAILURE(test, "expected one more reply%s%s", *wanted ? ": " : "", wanted);
    if (*wanted && !texts_agree(wanted, text_of(test, reply)))
        return FAILURE(test, "expected \"%s\", but got \"%s\"", wanted, text_of(test, reply));
    struct error *error = check_path(test, step, "state", reply ? state : json_pointer(test->output, "/memory/state"));
    return error ? error : check_path(test, step, "class", json_get(test->output, "matched"));
}

static struct error *check_timer(struct test_case *test, const json *step)
{
    const json *timer = json_get(test->output, "timer");
    const char *interval = element_attribute(step, "interval");
    double seconds = json_number(json_get(timer, "seconds"));
    if (!timer)
        return FAILURE(test, "no timer is set");
    if (interval && strtod(interval, NULL) != seconds)
        return FAILURE(test, "expected a timer of %s seconds, but got %g", interval, seconds);
    return check_path(test, step, "targetState", json_get(timer, "state"));
}

static struct error *check_new_session(struct test_case *test, const json *step)
{
    const char *wanted = element_attribute(step, "message"),
               *got = json_text(json_pointer(test->output, "/newSession/message"));
    if (!json_get(test->output, "newSession"))
        return FAILURE(test, "no new session was started");
    return !wanted || text_equal(wanted, got)
               ? NULL
               : FAILURE(test, "expected the message \"%s\", but got \"%s\"", wanted, got ? got : "");
}

/* Only the listed members are compared. */
static bool includes(const json *got, const json *wanted)
{
    if (json_is_string(wanted) && json_is_string(got))
        return texts_agree(json_text(wanted), json_text(got));
    if (json_type(got) != json_type(wanted) || (!json_is_object(wanted) && !json_is_array(wanted)))
        return json_is_nothing(wanted) ? json_is_nothing(got) : json_equal(got, wanted);
    JSON_EACH (member, wanted)
        if (!includes(member.key ? json_get(got, member.key) : json_at(got, member.index), member.value))
            return false;
    return json_is_object(wanted) || json_count(got) == json_count(wanted);
}

static struct error *check_response(struct test_case *test, const json *step)
{
    const json *got = json_get(test->output, "response");
    char *rest = text_copy(test->arena, element_attribute(step, "field") ? element_attribute(step, "field") : "");
    for (const char *part; (part = strtok_r(rest, ".[]", &rest));)
        got = json_is_array(got) ? json_at(got, strtoul(part, NULL, 10)) : json_get(got, part);
    json *wanted = NULL;
    bool is_text = json_is_string(got) && texts_agree(element_text(step), json_text(got));
    struct error *error = is_text ? NULL : element_json(test->arena, step, &wanted);
    if (is_text || error || includes(got, wanted))
        return error;
    /* One object may stand for any member of a list. */
    JSON_EACH (member, json_is_array(got) && json_is_object(wanted) ? got : NULL)
        if (includes(member.value, wanted))
            return NULL;
    return FAILURE(test, "expected %s, but got %s", json_to_text(test->arena, wanted).data,
                   got ? json_print(test->arena, got).data : "nothing");
}

static struct error *run_step(struct test_case *test, const json *step)
{
    static const struct {
        const char *name;
        step_function *run;
    } steps[] = {{"q", send_text},
                 {"event", send_text},
                 {"request", send_request},
                 {"timeout", fire_timer},
                 {"requestData", set_json},
                 {"rawRequest", set_json},
                 {"context", set_json},
                 {"state", set_state},
                 {"dateTime", set_clock},
                 {"random", set_random},
                 {"mockData", add_mock},
                 {"a", check_answer},
                 {"timeoutReply", check_timer},
                 {"newSession", check_new_session},
                 {"responseData", check_response}};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (element_is(step, steps[i].name))
            return steps[i].run(test, step);
    return FAILURE(test, "the step <%s> is not supported", json_get_text(step, "name"));
}

struct error *test_case_run(struct test_case *test)
{
    struct arena *arena = test->arena;
    test->input = json_new_object(arena);
    test->settings = json_new_object(arena);
    test->request = json_new_object(arena);
    json_set_object(arena, test->input, "memory");
    json_set_text(arena, test->input, "timezone", settings_of(test->tests->catalog)->timezone);
    json_set_text(arena, test->request, "channelType", "mockTest");
    json_set_text(arena, test->request, "channelUserId", "test");
    json_set_text(arena, test->request, "botId", test->scenario->responder.name);
    struct error *error = NULL;
    const json *last = test->element;
    /* What stands outside the cases sets up each of them. */
    const json *parents[] = {test->suite, test->element};
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        JSON_EACH (step, json_get(parents[i], "children"))
            if (!error && !element_is(step.value, "test-case"))
                error = run_step(test, last = step.value);
    if (!error && !(error = check_none_left(test)))
        return NULL;
    if (test->unmocked)
        error->message = text_format(arena, "%s (%s)", error->message, test->unmocked);
    error->line = json_get_integer(last, "line");
    return error;
}
