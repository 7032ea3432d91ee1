#include "tool/auth.h"

#include "base/percent.h"
#include "base/token.h"
#include "net/form.h"
#include "net/outbound.h"

#include <string.h>
#include <strings.h>

struct auth {
    struct headers headers;
    const json *query;
    const char *user_token_header; /* set for passthrough */
};

static struct error *compile_headers(struct compilation *compilation, const json *config, struct auth *auth)
{
    struct arena *arena = compilation->arena;
    return error_at(arena, outbound_compile_headers(arena, json_get(config, "headers"), &auth->headers), "headers");
}

static struct error *compile_query(struct compilation *compilation, const json *config, struct auth *auth)
{
    struct arena *arena = compilation->arena;
    json *query = json_new_object(arena);
    JSON_EACH (parameter, json_get(config, "query"))
        json_set_text(arena, query, parameter.key, slice_copy(arena, slice_trim(json_slice(parameter.value))));
    auth->query = query;
    return NULL;
}

static struct error *compile_basic(struct compilation *compilation, const json *config, struct auth *auth)
{
    struct arena *arena = compilation->arena;
    const char *user = json_get_text(config, "user");
    struct slice password = json_slice(json_get(config, "password"));
    /* A password may end with a space, but a line break comes from the file that it was read from. */
    while (password.length && strchr("\r\n", password.data[password.length - 1]))
        password.length--;
    const char *pair = text_format(arena, "%s:%s", user, slice_copy(arena, password));
    headers_set(arena, &auth->headers, "Authorization",
                text_format(arena, "Basic %s", base64_encode(arena, slice_of(pair), BASE64_STANDARD)));
    return strchr(user, ':')
               ? error_at(arena, error_new(arena, ERROR_INVALID, "cannot hold a colon; put the rest in password"),
                          "user")
               : NULL;
}

/* People paste a token with its scheme as often as without. */
static const char *as_bearer(struct arena *arena, struct slice token)
{
    const char *text = slice_copy(arena, slice_trim(token));
    return strncasecmp(text, "Bearer ", strlen("Bearer ")) == 0 ? text : text_format(arena, "Bearer %s", text);
}

static struct error *compile_bearer(struct compilation *compilation, const json *config, struct auth *auth)
{
    struct arena *arena = compilation->arena;
    const char *value = as_bearer(arena, json_slice(json_get(config, "token")));
    headers_set(arena, &auth->headers, "Authorization", value);
    return error_at(arena, header_check_value(arena, slice_of(value)), "token");
}

static struct error *compile_passthrough(struct compilation *compilation, const json *config, struct auth *auth)
{
    const char *header = json_get_text(config, "header");
    auth->user_token_header = header ? header : "Authorization";
    return error_at(compilation->arena, header_check_name(compilation->arena, auth->user_token_header), "header");
}

/* Any of them may also have "headers", for an API that wants a key or a tenant's name beside the token. */
static const struct scheme {
    const char *type, *needed;
    const char *optional; /* each between spaces */
    struct error *(*compile)(struct compilation *compilation, const json *config, struct auth *auth);
} schemes[] = {
    {"none", NULL, ""},
    {"headers", "headers", ""},
    {"query", "query", " headers ", compile_query},
    {"basic", "user", " password headers ", compile_basic},
    {"bearer", "token", " headers ", compile_bearer},
    {"passthrough", NULL, " header headers ", compile_passthrough},
};

static struct error *check_fields(struct arena *arena, const json *config, const struct scheme *scheme)
{
    struct error *errors = NULL;
    JSON_EACH (field, config) {
        if (text_equal(field.key, "type") || text_equal(field.key, scheme->needed) ||
            strstr(scheme->optional, text_format(arena, " %s ", field.key)))
            continue;
        struct error *unused =
            error_new(arena, ERROR_INVALID, "auth of type %s does not use this; remove it", scheme->type);
        error_append(&errors, error_at(arena, unused, field.key));
    }
    if (scheme->needed && !json_get(config, scheme->needed))
        error_append(&errors,
                     error_new(arena, ERROR_INVALID, "auth of type %s needs \"%s\"", scheme->type, scheme->needed));
    return errors;
}

struct error *auth_compile(struct compilation *compilation, struct tool *tool)
{
    struct arena *arena = compilation->arena;
    const json *config = json_get(tool->config, "auth");
    struct auth *auth = ARENA_NEW(arena, struct auth);
    tool->auth = auth;
    const struct scheme *scheme = schemes;
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (text_equal(schemes[i].type, json_get_text(config, "type")))
            scheme = &schemes[i];
    struct error *errors = check_fields(arena, config, scheme);
    if (errors)
        return error_at(arena, errors, "auth");
    errors = compile_headers(compilation, config, auth);
    if (scheme->compile)
        error_append(&errors, scheme->compile(compilation, config, auth));
    return error_at(arena, errors, "auth");
}

static struct slice user_token_of(const struct caller *caller)
{
    return slice_trim(slice_of(caller->user_token));
}

bool auth_admits(const struct tool *tool, const struct caller *caller)
{
    return !tool->auth->user_token_header || user_token_of(caller).length;
}

const char *auth_key(struct arena *arena, [[maybe_unused]] const struct tool_runtime *runtime, const struct tool *tool,
                     const struct caller *caller)
{
    return tool->auth->user_token_header ? token_sha256(arena, user_token_of(caller)) : "";
}

static void add_header(struct auth_request *pending, const char *name, const char *value)
{
    /* An operation may have cookies of its own, and a request has room for one Cookie. */
    const char *cookies = strcasecmp(name, "Cookie") == 0 ? headers_get(&pending->request->headers, name) : NULL;
    headers_set(pending->arena, &pending->request->headers, name,
                cookies ? text_format(pending->arena, "%s; %s", value, cookies) : value);
    redactor_add(pending->arena, pending->redactor, value);
}

/* A parameter of the same name is dropped: it may be the model's. */
static const char *with_query(struct arena *arena, const char *url, const json *parameters)
{
    size_t base_length = strcspn(url, "?");
    struct buffer query = {.arena = arena};
    for (const char *pair = url + base_length; *pair++; pair += strcspn(pair, "&"))
        if (!json_get(parameters, percent_decode(arena, (struct slice){pair, strcspn(pair, "&=")}, true)))
            buffer_join(&query, "&", slice_copy(arena, (struct slice){pair, strcspn(pair, "&")}));
    JSON_EACH (parameter, parameters)
        form_add(arena, &query, parameter.key, parameter.value);
    return text_format(arena, "%.*s?%s", (int)base_length, url, buffer_text(&query));
}

static void report_ready(void *data)
{
    struct auth_request *pending = data;
    pending->on_ready(pending->user, pending->error);
}

void auth_apply(struct auth_request *pending)
{
    struct arena *arena = pending->arena;
    const struct auth *auth = pending->tool->auth;
    pending->request->redactor = pending->redactor;
    LIST_EACH (header, auth->headers.list)
        add_header(pending, header->name, header->value);
    if (auth->query)
        pending->request->url = with_query(arena, pending->request->url, auth->query);
    if (!auth_admits(pending->tool, pending->caller)) {
        pending->error = error_new(arena, ERROR_FORBIDDEN, "%s acts for the user, and needs their X-User-Token",
                                   pending->tool->name);
    } else if (auth->user_token_header) {
        struct slice token = user_token_of(pending->caller);
        bool is_bearer = strcasecmp(auth->user_token_header, "Authorization") == 0;
        add_header(pending, auth->user_token_header, is_bearer ? as_bearer(arena, token) : slice_copy(arena, token));
    }
    task_defer(&pending->task, pending->runtime->loop, report_ready, pending);
}

bool auth_take_refusal([[maybe_unused]] struct auth_request *pending,
                       [[maybe_unused]] const struct fetch_response *response)
{
    return false;
}

void auth_cancel(struct auth_request *pending)
{
    task_cancel(&pending->task);
}

json *auth_sign_in([[maybe_unused]] struct arena *arena, [[maybe_unused]] const struct tool_runtime *runtime,
                   [[maybe_unused]] const struct tool *tool, [[maybe_unused]] const struct caller *caller)
{
    return NULL;
}
