#include "tool/http/endpoint.h"

#include "net/form.h"
#include "net/url.h"
#include "tool/claims.h"
#include "tool/http/multipart.h"
#include "tool/http/url_template.h"
#include "tool/http/xml_body.h"

#include <string.h>
#include <strings.h>

struct endpoint {
    const json *config;
    const char *method;
    struct url_template url;
    const struct json_template *query, *headers, *body;
    const struct template *xml; /* the body again, where it is XML */
    json *paths_read;           /* by its templates */
    bool sends_rest_in_query;
};

static struct error *compile_method(struct arena *arena, struct endpoint *endpoint)
{
    static const char *const methods[] = {"GET", "POST", "PUT", "PATCH", "DELETE"};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (strcasecmp(json_get_text(endpoint->config, "method"), methods[i]) == 0)
            endpoint->method = methods[i];
    endpoint->sends_rest_in_query = text_equal(endpoint->method, "GET") || text_equal(endpoint->method, "DELETE");
    return endpoint->method ? NULL : error_new(arena, ERROR_INVALID, "must be GET, POST, PUT, PATCH or DELETE");
}

/* These are templates, which are stored and shown as they are written. */
static struct error *find_unsealed_secrets(struct arena *arena, const json *config, const char *key)
{
    struct error *errors = NULL;
    JSON_EACH (field, json_get(config, key)) {
        const char *variable = json_get_text(field.value, "env");
        if (variable && !variable[strcspn(variable, "abcdefghijklmnopqrstuvwxyz")])
            error_append(
                &errors,
                error_under(
                    arena,
                    error_new(
                        arena, ERROR_INVALID,
                        "{env: %s} is not read here; put it under the tool's secrets, and write \"{{ secrets.NAME }}\"",
                        variable),
                    text_format(arena, "/%s%s", key, field.key ? pointer_join(arena, "", field.key) : "")));
    }
    return errors;
}

static struct error *check_header(struct arena *arena, const char *name, const json *value)
{
    if (strcasecmp(name, "Authorization") == 0 && json_is_string(value) && !strstr(json_text(value), "{{"))
        return error_new(arena, ERROR_INVALID, "here it would be stored in the clear; put it under the tool's auth");
    return header_check_name(arena, name);
}

static struct error *compile_templates(struct compilation *compilation, const struct tool *tool,
                                       struct endpoint *endpoint)
{
    struct arena *arena = compilation->arena;
    const json *config = endpoint->config;
    json *names = function_template_names(arena, json_get(config, "parameters"), json_get(config, "bind"));
    json_merge(arena, json_set_object(arena, names, "secrets"), json_get(tool->config, "secrets"));

    struct error *errors =
        error_at(arena, url_template_compile(compilation, json_get_text(config, "url"), names, &endpoint->url), "url");
    template_list_paths(arena, endpoint->url.path, endpoint->paths_read);
    template_list_paths(arena, endpoint->url.query, endpoint->paths_read);
    const struct {
        const char *key;
        const struct json_template **template;
    } parts[] = {{"query", &endpoint->query}, {"headers", &endpoint->headers}, {"body", &endpoint->body}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct error *error = json_template_compile(arena, json_get(config, parts[i].key), names, parts[i].template);
        error_append(&errors, error_at(arena, error, parts[i].key));
        error_append(&errors, find_unsealed_secrets(arena, config, parts[i].key));
        json_template_list_paths(arena, *parts[i].template, endpoint->paths_read);
    }
    if (text_equal(json_get_text(config, "body_format"), "xml") && !errors)
        errors = error_at(arena, xml_body_compile(arena, json_get(config, "body"), names, &endpoint->xml), "body");
    JSON_EACH (header, json_get(config, "headers"))
        error_append(
            &errors,
            error_at(arena, error_at(arena, check_header(arena, header.key, header.value), header.key), "headers"));
    if (endpoint->body && text_equal(endpoint->method, "GET"))
        error_append(&errors,
                     error_at(arena, error_new(arena, ERROR_INVALID, "a GET has no body; set method: POST"), "body"));
    return errors;
}

static bool is_placed(struct arena *arena, const struct endpoint *endpoint, const char *argument)
{
    return json_get(endpoint->paths_read, "args") ||
           (json_count(endpoint->paths_read) &&
            json_get(endpoint->paths_read, text_format(arena, "args.%s", argument)));
}

/* With a body template, an argument that no template reads is sent nowhere. */
static struct error *find_unsent(struct arena *arena, const struct endpoint *endpoint, const char *pointer)
{
    struct error *errors = NULL;
    if (!endpoint->body || endpoint->sends_rest_in_query)
        return NULL;
    JSON_EACH (argument, json_pointer(endpoint->config, pointer))
        if (argument.key && !is_placed(arena, endpoint, argument.key))
            error_append(&errors,
                         error_under(arena,
                                     error_new(arena, ERROR_INVALID,
                                               "this is never sent; put {{ args.%s }} in the body", argument.key),
                                     pointer_join(arena, pointer, argument.key)));
    return errors;
}

/* Without its value, "?phone={{ phone_number }}" would ask for everybody's records. */
static void require_filters(struct arena *arena, const struct endpoint *endpoint, struct function *function)
{
    json *filters = json_new_object(arena);
    template_list_paths(arena, endpoint->url.path, filters);
    template_list_paths(arena, endpoint->url.query, filters);
    json_template_list_paths(arena, endpoint->query, filters);
    JSON_EACH (path, filters) {
        const struct expression *needed;
        if (json_is_true(path.value) && !text_starts_with(path.key, "args") && !text_starts_with(path.key, "secrets") &&
            !expression_compile(arena, slice_of(path.key), NULL, &needed))
            LIST_PUSH(arena, function->needs, needed);
    }
    function->needs_customer |= json_is_true(json_get(endpoint->paths_read, "customer_id"));
}

struct error *endpoint_compile(struct compilation *compilation, const struct tool *tool, const char *name,
                               const json *config, struct error **advice, struct function **out)
{
    struct arena *arena = compilation->arena;
    struct endpoint *endpoint = ARENA_NEW(arena, struct endpoint);
    *endpoint = (struct endpoint){.config = config, .paths_read = json_new_object(arena)};
    struct error *errors = error_at(arena, compile_method(arena, endpoint), "method");
    error_append(&errors, compile_templates(compilation, tool, endpoint));
    struct function_definition definition = {.name = name,
                                             .is_write = !text_equal(endpoint->method, "GET"),
                                             .confirms_by_default = text_equal(endpoint->method, "DELETE"),
                                             .config = config,
                                             .implementation = endpoint};
    error_append(&errors, function_compile(arena, tool, &definition, advice, out));
    error_append(&errors, find_unsent(arena, endpoint, "/bind"));
    error_append(advice, find_unsent(arena, endpoint, "/parameters/properties"));
    require_filters(arena, endpoint, *out);
    return errors;
}

static struct error *build_url(struct arena *arena, const struct endpoint *endpoint, const json *context,
                               const json *rest, const char **out)
{
    struct buffer url = {.arena = arena}, query = {.arena = arena};
    buffer_add_text(&url, endpoint->url.origin);
    struct error *error = url_template_expand_path(arena, &endpoint->url, context, &url);
    url_template_expand_query(arena, &endpoint->url, context, &query);
    JSON_EACH (parameter, json_template_render(arena, endpoint->query, context))
        form_add(arena, &query, parameter.key, parameter.value);
    /* What the owner fixed in the query is not the model's to override. */
    const char *fixed = text_copy(arena, buffer_text(&query));
    JSON_EACH (argument, endpoint->sends_rest_in_query ? rest : NULL)
        if (!url_query_get(arena, fixed, argument.key))
            form_add(arena, &query, argument.key, argument.value);
    if (query.length)
        buffer_format(&url, "?%s", buffer_text(&query));
    *out = buffer_text(&url);
    return error;
}

static void build_body(struct arena *arena, const struct endpoint *endpoint, const json *body,
                       struct web_request *request)
{
    if (text_equal(json_get_text(endpoint->config, "body_format"), "multipart")) {
        multipart_write(arena, body, request);
        return;
    }
    bool is_form = text_equal(json_get_text(endpoint->config, "body_format"), "form");
    headers_set(arena, &request->headers, "Content-Type",
                is_form ? "application/x-www-form-urlencoded" : "application/json");
    struct buffer text = {.arena = arena};
    if (!is_form)
        json_write(&text, body);
    JSON_EACH (field, is_form && json_is_object(body) ? body : NULL)
        form_add(arena, &text, field.key, field.value);
    request->body = buffer_slice(&text);
}

static struct error *build_headers(struct arena *arena, const struct endpoint *endpoint, const json *context,
                                   struct headers *headers)
{
    JSON_EACH (header, json_template_render(arena, endpoint->headers, context)) {
        struct slice value = json_to_text(arena, header.value);
        struct error *error = header_check_value(arena, value);
        if (error)
            return error_new(arena, ERROR_INVALID_ARGUMENTS, "%s: %s", header.key, error->message);
        if (!json_is_nothing(header.value))
            headers_set(arena, headers, header.key, value.data);
    }
    return NULL;
}

static const json *with_call(const struct tool_call *call, const json *conversation)
{
    json *context = json_copy(call->arena, conversation);
    json_set(call->arena, context, "args", call->arguments);
    json_set(call->arena, context, "secrets", json_get(call->function->tool->config, "secrets"));
    return context;
}

struct error *endpoint_prepare(struct tool_call *call)
{
    struct arena *arena = call->arena;
    const struct tool *tool = call->function->tool;
    const struct endpoint *endpoint = call->function->implementation;
    const json *context = with_call(call, claims_verified_context(arena, call->caller));
    json *rest = json_new_object(arena);
    JSON_EACH (argument, call->arguments)
        if (!is_placed(arena, endpoint, argument.key))
            json_add(arena, rest, slice_of(argument.key), argument.value);

    struct web_request request = {
        .access = tool->state, .method = endpoint->method, .picking = json_get(endpoint->config, "result")};
    /* A number that nobody vouches for may be recorded, but must not say who the user is. */
    bool records = endpoint->body && call->function->is_write && !call->function->rules.identify;
    const json *body_context = records ? with_call(call, claims_guestless_context(arena, call->caller)) : context;
    if (endpoint->xml) {
        headers_set(arena, &request.headers, "Content-Type", "text/xml; charset=utf-8");
        headers_set(arena, &request.headers, "Accept", "text/xml, */*;q=0.8");
        request.body = xml_body_render(arena, endpoint->xml, body_context);
    } else if (endpoint->body || !endpoint->sends_rest_in_query) {
        call->whole_request = json_template_render(arena, endpoint->body, body_context);
        build_body(arena, endpoint, endpoint->body ? call->whole_request : rest, &request);
    }
    struct error *error = build_url(arena, endpoint, context, rest, &request.url);
    if (!error)
        error = build_headers(arena, endpoint, context, &request.headers);
    if (!error)
        web_call_prepare(call, &request);
    return error;
}
