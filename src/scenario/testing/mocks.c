/* <mockData>, and the real requests of integration tests. */
#include "base/percent.h"
#include "scenario/testing/test_case.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *mocked_url(struct arena *arena, const json *mock)
{
    const char *url = element_text(element_child(mock, "query"));
    JSON_EACH (parameter, json_get(element_child(mock, "parameters"), "children")) {
        const char *name = text_format(arena, "${%s}", json_get_text(parameter.value, "name")),
                   *found = strstr(url, name);
        if (found)
            url = text_format(arena, "%.*s%s%s", (int)(found - url), url, element_text(parameter.value),
                              found + strlen(name));
    }
    return percent_decode(arena, slice_of(url), true);
}

static bool fits(struct arena *arena, const json *mock, const json *request)
{
    const char *method = element_attribute(element_child(mock, "query"), "method");
    if ((method && strcasecmp(method, json_slice(json_get(request, "method")).data) != 0) ||
        !texts_agree(mocked_url(arena, mock), percent_decode(arena, json_slice(json_get(request, "url")), true)))
        return false;
    const json *body = element_child(mock, "body");
    struct slice sent = json_slice(json_get(request, "body"));
    json *wanted;
    return !body || texts_agree(element_text(body), sent.data) ||
           (!element_json(arena, body, &wanted) && json_equal(wanted, json_parse_or_null(arena, sent)));
}

static json *mocked_reply(struct arena *arena, const json *response)
{
    const char *status = element_attribute(response, "status"), *type = element_attribute(response, "type");
    json *reply = json_new_object(arena);
    json_set_integer(arena, reply, "status", status ? strtol(status, NULL, 10) : 200);
    json_set_text(arena, reply, "body", element_text(response));
    json_set_text(arena, json_set_object(arena, reply, "headers"), "content-type",
                  text_format(arena, "application/%s", type ? type : "json"));
    return reply;
}

static void on_real_reply(void *job, const json *answer)
{
    job_answer(job, answer);
}

static void answer_http(struct test_case *test, struct arena *arena, const json *request)
{
    for (size_t i = test->mocks.count; i-- > 0;) {
        if (fits(arena, test->mocks.items[i], request)) {
            job_answer(&test->job, mocked_reply(arena, element_child(test->mocks.items[i], "response")));
            return;
        }
    }
    bool is_integration = text_equal(element_attribute(test->element, "integration"), "true") ||
                          text_equal(element_attribute(test->suite, "integration"), "true");
    if (is_integration && test->tests->allows_real_http) {
        test->http = (struct script_http){.arena = arena,
                                          .fetcher = test->tests->runtime->fetcher,
                                          .allowed_networks = &settings_of(test->tests->catalog)->allowed_networks,
                                          .redactor = test->scenario->redactor,
                                          .on_done = on_real_reply,
                                          .user = &test->job};
        script_http_start(&test->http, request);
        return;
    }
    struct slice url = redact_text(arena, test->scenario->redactor, json_slice(json_get(request, "url")));
    test->unmocked = text_format(test->arena, "%s has no <mockData>%s", url.data,
                                 is_integration ? "; --real-http would send it" : "");
    job_answer(&test->job, script_http_failure(arena, test->unmocked));
}

void mocks_answer(void *test_case, const struct question *question)
{
    struct test_case *test = test_case;
    if (text_equal(question->service, "http"))
        answer_http(test, question->arena, question->request);
    else if (text_equal(question->service, "tool"))
        job_refuse(&test->job, error_new(question->arena, ERROR_INVALID, "an XML test cannot run $tools.call"));
    else
        job_answer(&test->job, NULL);
}
