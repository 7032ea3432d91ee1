#include "api/trial.h"
#include "model/model.h"

static const char schemas[] =
    "ModelTest:\n"
    "  type: object\n"
    "  additionalProperties: false\n"
    "  properties:\n" TRIAL_CONFIG "    text: {type: string, default: Answer with the one word OK.}\n"
    "ModelTestResult:\n"
    "  type: object\n"
    "  required: [ok]\n"
    "  properties:\n"
    "    ok: {type: boolean}\n"
    "    text: {type: string}\n"
    "    error: {$ref: '#/components/schemas/Fault'}\n";

static void ignore_text([[maybe_unused]] void *user, [[maybe_unused]] struct slice text)
{
}

static void on_reply(void *data, const struct model_reply *answer, const struct error *error)
{
    struct request *request = data;
    json *reply = json_new_object(request->arena);
    json_set_boolean(request->arena, reply, "ok", !error);
    if (error)
        json_set(request->arena, reply, "error", json_from_error(request->arena, error));
    else
        json_set(request->arena, reply, "text", json_new_slice(request->arena, answer->message.text));
    request_reply(request, 200, reply);
}

static void run_test(struct request *request, const void *model)
{
    struct model_request question = {0};
    LIST_PUSH(request->arena, question.messages,
              (struct model_message){.role = MODEL_USER, .text = json_slice(json_get(request->body, "text"))});
    model_call_start(request->api->options.runtime->fetcher, model, &question,
                     &(struct model_listener){ignore_text, on_reply, request});
}

static void test_model(struct request *request)
{
    trial_begin(request, model_type.name, run_test);
}

static const struct route routes[] = {
    {"POST", "/v1/admin/models/{name}/test", "Ask a model one question", test_model, .scope = SCOPE_ADMIN_WRITE,
     .body = "ModelTest", .reply = "ModelTestResult"},
};

const struct route_group model_test_routes = {routes, COUNT_OF(routes), schemas};
