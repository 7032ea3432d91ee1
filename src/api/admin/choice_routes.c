/* What an editor may choose from, beyond the resources themselves. */
#include "agent/form/form.h"
#include "api/core/route.h"

static const char schemas[] = "FunctionNames:\n"
                              "  type: object\n"
                              "  required: [functions]\n"
                              "  properties:\n"
                              "    functions:\n"
                              "      type: array\n"
                              "      items:\n"
                              "        type: object\n"
                              "        properties:\n"
                              "          tool: {type: string}\n"
                              "          name: {type: string}\n"
                              "          parameters: {type: array, items: {type: string}}\n"
                              "FormTemplates:\n"
                              "  type: object\n"
                              "  required: [templates]\n"
                              "  properties:\n"
                              "    templates: {type: object, additionalProperties: {type: array}}\n";

static void add_functions(void *data, const void *compiled)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    const struct tool *tool = compiled;
    LIST_EACH (function, tool->functions.list) {
        json *entry = json_push(arena, json_get(request->state, "functions"), json_new_object(arena));
        json_set_text(arena, entry, "tool", tool->name);
        json_set_text(arena, entry, "name", (*function)->signature.name);
        json *names = json_set_array(arena, entry, "parameters");
        JSON_EACH (property, json_get((*function)->signature.parameters, "properties"))
            json_push(arena, names, json_new_text(arena, property.key));
    }
}

static void list_functions(struct request *request)
{
    const struct catalog *catalog = &request->snapshot->catalog;
    json_set_array(request->arena, request->state = json_new_object(request->arena), "functions");
    catalog->each(catalog, tool_type.name, add_functions, request);
    request_reply(request, 200, request->state);
}

static void list_form_templates(struct request *request)
{
    json *reply = json_new_object(request->arena);
    json_set(request->arena, reply, "templates", form_templates_read(request->arena));
    request_reply(request, 200, reply);
}

static const struct route routes[] = {
    {"GET", "/v1/admin/functions", "Name the functions of every tool but MCP servers", list_functions,
     .scope = SCOPE_ADMIN_READ, .reply = "FunctionNames"},
    {"GET", "/v1/admin/form-templates", "List the ready-made forms' fields", list_form_templates,
     .scope = SCOPE_ADMIN_READ, .reply = "FormTemplates"},
};

const struct route_group choice_routes = {routes, COUNT_OF(routes), schemas};
