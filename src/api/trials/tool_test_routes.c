#include "api/trials/trial.h"
#include "conversation/context.h"
#include "tool/invoke.h"
#include "tool/kind.h"

static const char schemas[] =
    "ToolTest:\n"
    "  type: object\n"
    "  additionalProperties: false\n"
    "  properties:\n" TRIAL_CONFIG
    "    function: {type: string, description: Without it the functions are listed and a database is tried.}\n"
    "    arguments: {type: object, default: {}}\n"
    "    customer_id: {$ref: '#/components/schemas/CustomerId'}\n"
    "    phone_number: {type: string}\n"
    "    call_parameters: {type: object}\n"
    "    variables: {type: object}\n"
    "ToolTestResult:\n"
    "  type: object\n"
    "  required: [ok]\n"
    "  properties:\n"
    "    ok: {type: boolean}\n"
    "    result: {description: What the model would get.}\n"
    "    error: {$ref: '#/components/schemas/Fault'}\n"
    "    variables: {type: object, description: What the call would set.}\n"
    "    customer_id: {type: string, description: Whom it would identify.}\n"
    "    request: {type: object}\n"
    "    response: {type: object}\n"
    "    functions: {type: array, items: {type: object}}\n"
    "    advice: {type: array, items: {$ref: '#/components/schemas/Fault'}}\n"
    "    duration_ms: {type: integer}\n";

static void on_called(void *data, const struct tool_outcome *outcome)
{
    struct request *request = data;
    json *reply = json_new_object(request->arena);
    tool_outcome_describe(request->arena, outcome, reply);
    json_merge(request->arena, reply, outcome->trace);
    json_set(request->arena, reply, "variables", outcome->findings.variables);
    json_set_text(request->arena, reply, "customer_id", outcome->findings.customer_id);
    json_set_integer(request->arena, reply, "duration_ms", outcome->duration_ms);
    request_reply(request, 200, reply);
}

static void reply_with_functions(void *data, const struct tool_outcome *outcome)
{
    struct request *request = data;
    const struct toolset *toolset = &((struct invocation *)request->state)->toolset;
    json *reply = json_new_object(request->arena);
    tool_outcome_describe(request->arena, outcome, reply);
    const struct resource *tried = snapshot_find(
        request->snapshot, shapes_find(request->snapshot->shapes, tool_type.name), request_path_part(request, "name"));
    if (tried->advice)
        json_set(request->arena, reply, "advice", admin_list_errors(request->arena, tried->advice));
    json *described =
        json_set(request->arena, reply, "functions", functions_describe(request->arena, &toolset->functions));
    JSON_EACH (entry, described) {
        const struct function *function = toolset->functions.list.items[entry.index];
        if (function->tool->kind->allowed_by)
            json_set(request->arena, entry.value, "allowed_by",
                     function->tool->kind->allowed_by(request->arena, function));
    }
    request_reply(request, 200, reply);
}

static void on_listed(void *data)
{
    struct request *request = data;
    const struct toolset *toolset = &((struct invocation *)request->state)->toolset;
    const struct tool *tool = toolset->tools.list.items[0];
    if (toolset->failures || !tool->kind->probe)
        reply_with_functions(request, &(struct tool_outcome){.error = toolset->failures});
    else
        dispatch_start(&(struct dispatch_request){.runtime = toolset->runtime,
                                                  .function = tool->kind->probe(tool),
                                                  .arguments = json_new_object(request->arena),
                                                  .caller = toolset->caller,
                                                  .on_done = reply_with_functions,
                                                  .user = request});
}

static void run_test(struct request *request, const void *tool)
{
    struct arena *arena = request->arena;
    const json *customer_id = json_get(request->body, "customer_id");
    struct conversation_row row = {.id = "test",
                                   .customer_id = customer_id ? json_to_text(arena, customer_id).data : NULL};
    struct caller *caller = ARENA_NEW(arena, struct caller);
    *caller = context_caller(arena, settings_of(&request->snapshot->catalog), &row, request->body);
    caller->user_token = request_header(request, "X-User-Token");

    struct invocation *invocation = request->state = ARENA_NEW(arena, struct invocation);
    *invocation = (struct invocation){.toolset = {.arena = arena,
                                                  .runtime = request->api->options.runtime,
                                                  .caller = caller,
                                                  .includes_hidden = true,
                                                  .on_ready = on_listed,
                                                  .user = request},
                                      .name = json_get_text(request->body, "function"),
                                      .arguments = json_get(request->body, "arguments"),
                                      .is_approved = true,
                                      .wants_trace = true,
                                      .on_done = on_called,
                                      .user = request};
    LIST_PUSH(arena, invocation->toolset.tools.list, tool);
    if (invocation->name)
        invocation_start(invocation);
    else
        toolset_open(&invocation->toolset);
}

static void test_tool(struct request *request)
{
    request->audit.is_settled = !json_get(request->body, "function"); /* a listing changes nothing */
    trial_begin(request, tool_type.name, run_test);
}

static const struct route routes[] = {
    {"POST", "/v1/admin/tools/{name}/test", "Call one of a tool's functions, for real", test_tool,
     .scope = SCOPE_ADMIN_WRITE, .body = "ToolTest", .reply = "ToolTestResult", .max_body_bytes = API_MAX_CONFIG_BYTES},
};

const struct route_group tool_test_routes = {routes, COUNT_OF(routes), schemas};
