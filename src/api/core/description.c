#include "api/core/description.h"

#include "api/core/access.h"
#include "base/yaml.h"

#include <ctype.h>
#include <string.h>

static const char skeleton[] =
    "openapi: 3.1.0\n"
    "info: {title: Beseda, version: '" BESEDA_VERSION "', license: {name: MIT, identifier: MIT}}\n"
    "servers: [{url: /}]\n"
    "paths: {}\n"
    "components:\n"
    "  securitySchemes: {key: {type: http, scheme: bearer}}\n";

static const char secret_forms[] =
    "[{type: string}, {type: object, required: [stored], properties: {stored: {const: true}}}]";

static const char sent_event[] = "{description: Each event., type: object, required: [data],"
                                 " properties: {id: {type: string}, event: {type: string}, data: {type: string}}}";

static const char mcp_failure[] = "anyOf: [{$ref: '#/components/schemas/Failure'},"
                                  " {type: object, required: [jsonrpc, error], description: A JSON-RPC error.}]";

static json *reference(struct arena *arena, const char *name)
{
    json *schema = json_new_object(arena);
    json_set_text(arena, schema, "$ref", text_format(arena, "#/components/schemas/%s", name));
    return schema;
}

/* Inside the document a resource's own references start from its place, and a secret may be the mark that keeps it. */
static void adapt(struct arena *arena, json *schema, const char *name)
{
    JSON_EACH (member, schema)
        adapt(arena, member.value, name);
    const char *target = json_get_text(schema, "$ref");
    if (target)
        json_set_text(arena, schema, "$ref", text_format(arena, "#/components/schemas/%s%s", name, target + 1));
    if (json_is_true(json_get(schema, "writeOnly"))) {
        json_remove(schema, "type");
        json_set(arena, schema, "oneOf", yaml_parse_embedded(arena, secret_forms));
    }
}

static void add_resource_schemas(struct arena *arena, const struct type_shapes *type, json *schemas)
{
    json *kinds =
        type->type->kind_at ? json_set_array(arena, json_set_object(arena, schemas, type->type->name), "oneOf") : NULL;
    LIST_EACH (shape, type->shapes) {
        const char *name = kinds ? text_format(arena, "%s.%s", type->type->name, shape->kind) : type->type->name;
        adapt(arena, json_set(arena, schemas, name, json_clone(arena, shape->source)), name);
        if (kinds)
            json_push(arena, kinds, reference(arena, name));
    }
}

static void add_content(struct arena *arena, json *holder, const char *media_type, const json *schema)
{
    json *content =
        json_get(holder, "content") ? json_get(holder, "content") : json_set_object(arena, holder, "content");
    json_set(arena, json_set_object(arena, content, media_type), "schema", schema);
}

static json *add_parameter(struct arena *arena, json *parameters, const char *name, const char *place,
                           const json *schema)
{
    json *parameter = json_push(arena, parameters, json_new_object(arena));
    json_set_text(arena, parameter, "name", name);
    json_set_text(arena, parameter, "in", place);
    json_set(arena, parameter, "schema", schema);
    return parameter;
}

static void add_responses(struct arena *arena, const struct route *route, json *operation, const json *text)
{
    json *responses = json_set_object(arena, operation, "responses");
    json *success = json_set_object(arena, responses, text_format(arena, "%d", route->status ? route->status : 200));
    json_set_text(arena, success, "description", "Success");
    if (route->reply)
        add_content(arena, success, "application/json", reference(arena, route->reply));
    if (route->may_stream)
        add_content(arena, success, "text/event-stream", yaml_parse_embedded(arena, sent_event));
    json *failure = json_set_object(arena, responses, "default");
    json_set_text(arena, failure, "description", "Failure");
    add_content(arena, failure, "application/json",
                text_starts_with(route->path, "/mcp/") ? yaml_parse_embedded(arena, mcp_failure)
                                                       : reference(arena, "Failure"));
    if (text_starts_with(route->path, "/oauth/")) /* browsers pass through these */
        add_content(arena, failure, "text/html", text);
}

static const char *operation_id(struct arena *arena, const char *method, const char *path)
{
    struct buffer id = {.arena = arena};
    for (const char *byte = text_format(arena, "%s%s", method, path + (text_starts_with(path, "/v1/") ? 3 : 0)); *byte;
         byte++)
        if (!strchr("{}", *byte))
            buffer_add_byte(&id, (char)(isalnum((unsigned char)*byte) ? tolower((unsigned char)*byte) : '_'));
    return buffer_text(&id);
}

static const char *who_may(struct arena *arena, const struct route *route)
{
    return route->needs_no_key
               ? "Needs no key."
               : text_format(arena, "For %s%s%s%s%s%s%s%s.", access_roles_in_words(route),
                             route->is_for_server ? " of the default workspace, the owner's key" : ", the owner's key",
                             route->scope ? ", a secret key with " : "", route->scope ? route->scope : "",
                             route->second_scope ? " and " : "", route->second_scope ? route->second_scope : "",
                             route->allows_publishable_key ? ", a publishable key" : "",
                             route->allows_token ? ", the conversation's token" : "");
}

static void add_operation(struct arena *arena, const struct compiled_route *compiled, const char *path,
                          const char *body, json *paths)
{
    const struct route *route = compiled->route;
    const json *text = yaml_parse_embedded(arena, "type: string");
    const char *id = operation_id(arena, route->method, path),
               *method = slice_copy(arena, (struct slice){id, strlen(route->method)});
    json *item = json_get(paths, path) ? json_get(paths, path) : json_set_object(arena, paths, path);
    json *operation = json_set_object(arena, item, method);
    json_set_text(arena, operation, "operationId", id);
    json_set_text(arena, operation, "summary", route->summary);
    json_set_text(arena, operation, "description", who_may(arena, route));
    json_set(arena, operation, "security", yaml_parse_embedded(arena, route->needs_no_key ? "[]" : "[{key: []}]"));

    json *parameters = json_set_array(arena, operation, "parameters");
    for (const char *brace = strchr(path, '{'); brace; brace = strchr(brace + 1, '{')) {
        const char *name = slice_copy(arena, (struct slice){brace + 1, strcspn(brace + 1, "}")});
        json_set_boolean(arena, add_parameter(arena, parameters, name, "path", text), "required", true);
    }
    JSON_EACH (property, json_get(compiled->query_source, "properties"))
        add_parameter(arena, parameters, property.key, "query", property.value);
    if (body || route->is_raw)
        add_content(arena, json_set_object(arena, operation, "requestBody"),
                    body ? "application/json" : "application/octet-stream", body ? reference(arena, body) : text);
    add_responses(arena, route, operation, text);
}

json *description_build(struct arena *arena, const struct api *api, const struct shapes *shapes)
{
    json *document = yaml_parse_embedded(arena, skeleton), *paths = json_get(document, "paths");
    json *schemas = json_set(arena, json_get(document, "components"), "schemas", json_copy(arena, api->schemas));
    LIST_EACH (type, shapes->types)
        add_resource_schemas(arena, type, schemas);

    /* A route with {type} stands once for each type. The others come second, and replace it as they do in the router.
     */
    LIST_EACH (compiled, api->routes) {
        const char *path = compiled->route->path, *variable = strstr(path, "{type}");
        LIST_EACH (type, shapes->types)
            if (variable && !type->type->is_single)
                add_operation(arena, compiled,
                              text_format(arena, "%.*s%s%s", (int)(variable - path), path, type->type->name,
                                          variable + strlen("{type}")),
                              compiled->route->body ? type->type->name : NULL, paths);
    }
    LIST_EACH (compiled, api->routes) {
        const struct route *route = compiled->route;
        const char *last = strrchr(route->path, '/') + 1, *type = text_equal(last, "draft") ? DRAFTED_TYPE : last;
        if (!strstr(route->path, "{type}"))
            add_operation(arena, compiled, route->path, text_equal(route->body, "Resource") ? type : route->body,
                          paths);
    }
    return document;
}
