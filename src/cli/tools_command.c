#include "cli/command.h"
#include "conversation/context.h"
#include "tool/invoke.h"
#include "tool/knowledge/knowledge.h"

#include <stdlib.h>

extern const struct command tools_command;

struct run {
    struct app *app;
    const char *only_tool;
    struct invocation invocation;
    bool is_done;
    int status;
};

static void add_tool(void *data, const void *compiled)
{
    struct run *run = data;
    const struct tool *tool = compiled;
    if (!run->only_tool || text_equal(run->only_tool, tool->name))
        LIST_PUSH(run->app->arena, run->invocation.toolset.tools.list, tool);
}

static void on_listed(void *data)
{
    ((struct run *)data)->is_done = true;
}

static void print_function(struct arena *arena, const struct function *function)
{
    const json *parameters = function->signature.parameters;
    struct buffer names = {.arena = arena};
    JSON_EACH (property, json_get(parameters, "properties")) {
        buffer_join(&names, ", ", property.key);
        buffer_add_text(&names, json_has_text(json_get(parameters, "required"), property.key) ? "" : "?");
    }
    printf("%s(%s)  [%s]\n", function->signature.name, buffer_text(&names), function->tool->name);
    if (function->signature.description)
        printf("    %s\n", text_excerpt(arena, slice_of(function->signature.description), 200));
}

static int list_functions(struct run *run, bool as_json)
{
    struct arena *arena = run->app->arena;
    struct toolset *toolset = &run->invocation.toolset;
    toolset->on_ready = on_listed;
    toolset->user = run;
    toolset_open(toolset);
    loop_run_until(run->app->runtime.loop, &run->is_done);
    if (as_json)
        puts(json_print_pretty(arena, functions_describe(arena, &toolset->functions)).data);
    else
        LIST_EACH (function, toolset->functions.list)
            print_function(arena, *function);
    command_print_errors(stderr, "warning", toolset->failures);
    return toolset->failures && !toolset->functions.list.count ? EXIT_FAULT : 0;
}

static void on_called(void *data, const struct tool_outcome *outcome)
{
    struct run *run = data;
    json *printed = json_new_object(run->app->arena);
    tool_outcome_describe(run->app->arena, outcome, printed);
    json_merge(run->app->arena, printed, outcome->trace);
    puts(json_print(run->app->arena, printed).data);
    run->status = outcome->error ? EXIT_FAULT : 0;
    run->is_done = true;
}

static bool searches_documents(const struct run *run, const char *name)
{
    LIST_EACH (tool, run->invocation.toolset.tools.list)
        if (knowledge_is_tool(*tool) && functions_find(&(*tool)->functions, name))
            return true;
    return false;
}

static int call_function(struct run *run, const struct arguments *arguments)
{
    json *given = NULL;
    struct error *error =
        dispatch_parse_arguments(run->app->arena, slice_of(arguments->count > 3 ? arguments->words[3] : ""), &given);
    run->invocation.name = arguments->words[2];
    if (!error && searches_documents(run, run->invocation.name))
        error = app_start_dialog(run->app);
    run->invocation.arguments = given;
    run->invocation.wants_trace = json_get(arguments->options, "trace");
    if (error)
        on_called(run, &(struct tool_outcome){.error = error});
    else
        invocation_start(&run->invocation);
    loop_run_until(run->app->runtime.loop, &run->is_done);
    return run->status;
}

static int tools(struct app *app, const struct arguments *arguments)
{
    bool is_list = text_equal(arguments->words[0], "list") && arguments->count == 2;
    if (!is_list && !(text_equal(arguments->words[0], "call") && arguments->count > 2))
        return command_misuse(&tools_command, "say \"list DIR\" or \"call DIR FUNCTION JSON\"");
    struct run run = {.app = app, .only_tool = json_get_text(arguments->options, "tool")};
    struct error *unset = NULL;
    struct error *errors = is_list ? app_compile_folder_without_secrets(app, arguments->words[1], &unset)
                                   : app_compile_folder(app, arguments->words[1], false, NULL);
    command_print_errors(stderr, "warning", unset);
    if (errors && !is_list)
        on_called(&run, &(struct tool_outcome){.error = errors});
    if (errors)
        return command_report(errors);

    const struct catalog *catalog = &app->snapshot->catalog;
    struct conversation_row row = {.id = "test", .customer_id = json_get_text(arguments->options, "customer-id")};
    struct caller caller = context_caller(app->arena, settings_of(catalog), &row, NULL);
    caller.user_token = getenv("BESEDA_USER_TOKEN");
    run.invocation = (struct invocation){
        .toolset = {.arena = app->arena, .runtime = &app->runtime, .caller = &caller, .includes_hidden = true},
        .is_approved = true,
        .on_done = on_called,
        .user = &run};
    catalog->each(catalog, tool_type.name, add_tool, &run);
    if (run.only_tool && !run.invocation.toolset.tools.list.count)
        return command_report(error_new(app->arena, ERROR_NOT_FOUND, "there is no tool \"%s\"", run.only_tool));
    return is_list ? list_functions(&run, json_get(arguments->options, "json")) : call_function(&run, arguments);
}

const struct command tools_command = {
    .name = "tools",
    .usage = "tools list DIR [--json]\n       beseda tools call DIR FUNCTION [JSON] [--customer-id ID]",
    .summary = "list a project's functions, or call one",
    .details = "\"list\" shows each function as a model sees it.\n"
               "\"call\" runs one for real, as an agent would but with no approval, and prints {\"ok\": true, "
               "\"result\": ...}\n"
               "or, with exit status 1, {\"ok\": false, \"error\": {\"code\", \"message\"}}.\n\n"
               "Example:\n"
               "  beseda tools call examples/shop get_order '{\"order_id\": \"1042\"}'",
    .min_words = 2,
    .max_words = 4,
    .options = {{"json", NULL, "list as JSON, with each function's parameters"},
                CUSTOMER_OPTION,
                {"tool", "NAME", "only this tool's functions"},
                {"trace", NULL, "also show the request and the reply"}},
    .run = tools,
};
