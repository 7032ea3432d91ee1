#include "tool/auth.h"

#include "base/token.h"
#include "net/form.h"
#include "net/outbound.h"
#include "tool/auth/access_token.h"
#include "tool/auth/sign_in.h"

#include <string.h>
#include <strings.h>

struct auth {
    const struct tool *tool;
    struct headers headers;
    const json *query;
    const char *basic_credentials;
    const char *user_token_header; /* set for passthrough */
    const struct oauth *oauth;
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
    auth->basic_credentials = base64_encode(arena, slice_of(pair), BASE64_STANDARD);
    headers_set(arena, &auth->headers, "Authorization", text_format(arena, "Basic %s", auth->basic_credentials));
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

static struct error *compile_oauth(struct compilation *compilation, [[maybe_unused]] const json *config,
                                   struct auth *auth)
{
    return oauth_compile(compilation, auth->tool, &auth->oauth);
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
    {"oauth", NULL,
     " grant per issuer authorization_url token_url revocation_url client_id client_secret client_auth scopes resource "
     "parameters token refresh_token headers ",
     compile_oauth},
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
    auth->tool = tool;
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

const struct oauth *oauth_of(const struct tool *tool)
{
    return tool->auth->oauth;
}

bool auth_admits(const struct tool *tool, const struct caller *caller)
{
    const struct auth *auth = tool->auth;
    return auth->oauth ? oauth_customer(auth->oauth, caller) != NULL
                       : !auth->user_token_header || user_token_of(caller).length;
}

const char *auth_key(struct arena *arena, const struct tool_runtime *runtime, const struct tool *tool,
                     const struct caller *caller)
{
    const struct oauth *oauth = oauth_of(tool);
    const char *customer_id = oauth ? oauth_customer(oauth, caller) : NULL;
    if (customer_id)
        return text_format(arena, "%u/%s", grants_generation(runtime->grants, oauth, customer_id), customer_id);
    return tool->auth->user_token_header ? token_sha256(arena, user_token_of(caller)) : "";
}

static void add_header(struct auth_request *pending, const char *name, const char *value)
{
    /* An operation may have cookies of its own, and a request has room for one Cookie. */
    const char *cookies = strcasecmp(name, "Cookie") == 0 ? headers_get(&pending->request->headers, name) : NULL;
    headers_set(pending->arena, &pending->request->headers, name,
                cookies ? text_format(pending->arena, "%s; %s", value, cookies) : value);
}

/* For one that the tool's own redactor cannot know. */
static void add_credential(struct auth_request *pending, const char *name, const char *value)
{
    add_header(pending, name, value);
    redactor_add(pending->arena, pending->redactor, value);
}

static void report_ready(void *data)
{
    struct auth_request *pending = data;
    pending->on_ready(pending->user, pending->error);
}

void auth_finish(struct auth_request *pending, const char *access_token, const struct error *error)
{
    if (access_token)
        add_credential(pending, "Authorization", as_bearer(pending->arena, slice_of(access_token)));
    pending->error = error_copy(pending->arena, error);
    task_defer(&pending->task, pending->runtime->loop, report_ready, pending);
}

static void add_user_token(struct auth_request *pending)
{
    const char *header = pending->tool->auth->user_token_header;
    struct slice token = user_token_of(pending->caller);
    bool is_bearer = strcasecmp(header, "Authorization") == 0;
    add_credential(pending, header, is_bearer ? as_bearer(pending->arena, token) : slice_copy(pending->arena, token));
}

void auth_apply(struct auth_request *pending)
{
    struct arena *arena = pending->arena;
    const struct auth *auth = pending->tool->auth;
    if (!auth_admits(pending->tool, pending->caller)) {
        auth_finish(pending, NULL,
                    error_new(arena, ERROR_FORBIDDEN, "%s acts for the user, and needs their %s", pending->tool->name,
                              auth->oauth ? "customer_id" : "X-User-Token"));
        return;
    }
    pending->request->redactor = pending->redactor;
    LIST_EACH (header, auth->headers.list)
        add_header(pending, header->name, header->value);
    redactor_add(arena, pending->redactor, auth->basic_credentials);
    if (auth->query)
        pending->request->url = form_set_query(arena, pending->request->url, auth->query);
    if (auth->user_token_header)
        add_user_token(pending);
    if (auth->oauth)
        access_token_apply(pending);
    else
        auth_finish(pending, NULL, NULL);
}

bool auth_take_refusal(struct auth_request *pending, const struct fetch_response *response)
{
    return pending->oauth && access_token_take_refusal(pending, response);
}

void auth_cancel(struct auth_request *pending)
{
    task_cancel(&pending->task);
    if (pending->oauth)
        access_token_cancel(pending);
}

json *auth_sign_in(struct arena *arena, const struct tool_runtime *runtime, const struct tool *tool,
                   const struct caller *caller)
{
    const struct oauth *oauth = oauth_of(tool);
    const char *customer_id = oauth && oauth->is_per_customer ? oauth_customer(oauth, caller) : NULL;
    return customer_id && runtime->public_url ? sign_in_link(arena, runtime, oauth, customer_id) : NULL;
}
