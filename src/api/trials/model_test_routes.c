/* Checks a model with the functions that its agents will really send, since that is what providers most often refuse.
 */
#include "agent/agent.h"
#include "api/trials/trial.h"
#include "conversation/context.h"

enum { MAX_FUNCTIONS = 128 };

static const char schemas[] =
    "ModelTest:\n"
    "  type: object\n"
    "  additionalProperties: false\n"
    "  properties:\n" TRIAL_CONFIG "    text: {type: string, default: Answer with the one word OK.}\n"
    "    agent: {type: string, description: 'Whose functions to send; by default, those of the "
    "agents on this model.'}\n"
    "ModelTestResult:\n"
    "  type: object\n"
    "  required: [ok, functions_sent]\n"
    "  properties:\n"
    "    ok: {type: boolean}\n"
    "    text: {type: string}\n"
    "    functions_sent: {type: integer}\n"
    "    error: {$ref: '#/components/schemas/Fault'}\n";

struct model_test {
    const struct model *model;
    struct caller caller;
    struct toolset toolset;
    struct functions builtins;
    struct model_request question;
    int64_t tokens;
    bool has_agent;
};

static void on_reply(void *data, const struct model_reply *answer, const struct error *error)
{
    struct request *request = data;
    const struct model_test *test = request->state;
    json *reply = json_new_object(request->arena);
    json_set_boolean(request->arena, reply, "ok", !error);
    if (error)
        json_set(request->arena, reply, "error", json_from_error(request->arena, error));
    else
        json_set(request->arena, reply, "text", json_new_slice(request->arena, answer->message.text));
    json_set_integer(request->arena, reply, "functions_sent", (int64_t)test->question.tools.count);
    request_reply(request, 200, reply);
}

static void add_function(struct arena *arena, struct model_test *test, struct signature *signature)
{
    LIST_EACH (sent, test->question.tools)
        if (text_equal((*sent)->name, signature->name))
            return;
    if (test->question.tools.count == MAX_FUNCTIONS || test->tokens > test->model->context_tokens / 2)
        return;
    test->tokens += model_estimate_tool_tokens(test->model, signature);
    LIST_PUSH(arena, test->question.tools, signature);
}

static void ask(void *data)
{
    struct request *request = data;
    struct model_test *test = request->state;
    LIST_EACH (function, test->builtins.list)
        add_function(request->arena, test, &(*function)->signature);
    LIST_EACH (function, test->toolset.functions.list)
        add_function(request->arena, test, &(*function)->signature);
    LIST_PUSH(request->arena, test->question.messages,
              (struct model_message){MODEL_USER, json_slice(json_get(request->body, "text"))});
    model_call_start(request->api->options.runtime->fetcher, test->model, &test->question,
                     &(struct model_listener){NULL, on_reply, request});
}

static void add_agent(void *data, const void *compiled)
{
    struct request *request = data;
    struct model_test *test = request->state;
    const struct agent *agent = compiled;
    const char *wanted = json_get_text(request->body, "agent");
    if (wanted ? !text_equal(agent->responder.name, wanted) : !text_equal(agent->model->name, test->model->name))
        return;
    test->has_agent = true;
    LIST_EACH (builtin, agent->builtins.list)
        LIST_PUSH(request->arena, test->builtins.list, (*builtin)->function);
    LIST_EACH (tool, agent->tools.list) {
        bool is_listed = false;
        LIST_EACH (listed, test->toolset.tools.list)
            is_listed |= *listed == *tool;
        if (!is_listed)
            LIST_PUSH(request->arena, test->toolset.tools.list, *tool);
    }
}

static void run_test(struct request *request, const void *model)
{
    struct arena *arena = request->arena;
    const struct catalog *catalog = &request->snapshot->catalog;
    struct model_test *test = request->state = ARENA_NEW(arena, struct model_test);
    test->model = model;
    test->caller = context_caller(arena, settings_of(catalog), &(struct conversation_row){.id = "test"}, NULL);
    test->toolset = (struct toolset){arena,
                                     request->api->options.runtime,
                                     .caller = &test->caller,
                                     .includes_hidden = true,
                                     .on_ready = ask,
                                     .user = request};
    catalog->each(catalog, agent_type.name, add_agent, request);
    if (json_get(request->body, "agent") && !test->has_agent)
        request_fail(request, error_at(arena, error_new(arena, ERROR_NOT_FOUND, "there is no such agent"), "agent"));
    else
        toolset_open(&test->toolset);
}

static void test_model(struct request *request)
{
    trial_begin(request, model_type.name, run_test);
}

static const struct route routes[] = {
    {"POST", "/v1/admin/models/{name}/test", "Ask a model one question, with its agents' functions", test_model,
     .scope = SCOPE_ADMIN_WRITE, .body = "ModelTest", .reply = "ModelTestResult"},
};

const struct route_group model_test_routes = {routes, COUNT_OF(routes), schemas};
