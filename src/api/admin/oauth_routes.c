/* Connecting accounts to tools: the owner's routes, and those that a browser passes through. */
#include "api/admin/admin.h"
#include "api/admin/sign_in_page.h"
#include "api/core/workspace.h"
#include "base/embed.h"
#include "base/log.h"
#include "conversation/settings.h"
#include "tool/auth/client.h"
#include "tool/auth/sign_in.h"

EMBED(oauth_schemas, "api/admin/oauth_routes.yaml");

static struct sign_in *prepare(struct request *request,
                               void (*on_done)(void *request, const json *result, const struct error *error))
{
    struct sign_in *sign_in = request->state = ARENA_NEW(request->arena, struct sign_in);
    *sign_in = (struct sign_in){.arena = request->arena,
                                .runtime = request->api->options.runtime,
                                .allowed_networks = &settings_of(&request->snapshot->catalog)->allowed_networks,
                                .on_done = on_done,
                                .user = request};
    return sign_in;
}

static void answer_owner(void *data, const json *result, const struct error *error)
{
    struct request *request = data;
    if (error)
        request_fail(request, error);
    else
        request_reply(request, result ? 200 : 204, result);
}

static struct error *check_account(struct arena *arena, const struct oauth *oauth, bool has_customer)
{
    if (!oauth || oauth->grant != OAUTH_AUTHORIZATION_CODE)
        return error_new(arena, ERROR_CONFLICT,
                         "nobody signs in to this tool: its auth is not OAuth with an authorization code");
    if (oauth->is_per_customer == has_customer)
        return NULL;
    return error_new(arena, ERROR_INVALID, "%s",
                     has_customer ? "this tool has one account for the whole workspace; leave out customer_id"
                                  : "this tool has an account for each customer; give customer_id");
}

/* On failure it answers, and returns NULL. */
static struct sign_in *find_account(struct request *request, const json *fields)
{
    const struct resource *resource = admin_find(admin_begin(request, tool_type.name));
    if (!resource)
        return NULL;
    struct sign_in *sign_in = prepare(request, answer_owner);
    sign_in->oauth = resource->compiled ? oauth_of(resource->compiled) : NULL;
    sign_in->customer_id = slice_copy(request->arena, json_to_text(request->arena, json_get(fields, "customer_id")));
    const struct error *error =
        resource->errors ? resource->errors : check_account(request->arena, sign_in->oauth, *sign_in->customer_id);
    if (error)
        request_fail(request, error);
    return error ? NULL : sign_in;
}

static struct error *check_public_url(struct request *request)
{
    return request->api->options.runtime->public_url
               ? NULL
               : error_new(
                     request->arena, ERROR_CONFLICT,
                     "the server does not know the address at which browsers reach it; start it with --public-url");
}

static void make_link(struct request *request)
{
    const struct sign_in *sign_in = find_account(request, request->body);
    if (!sign_in)
        return;
    struct error *error = check_public_url(request);
    answer_owner(request,
                 error ? NULL : sign_in_link(request->arena, sign_in->runtime, sign_in->oauth, sign_in->customer_id),
                 error);
}

static void read_connection(struct request *request)
{
    struct sign_in *sign_in = find_account(request, request->query);
    if (sign_in)
        sign_in_describe(sign_in);
}

static void disconnect(struct request *request)
{
    struct sign_in *sign_in = find_account(request, request->query);
    if (sign_in)
        sign_in_disconnect(sign_in);
}

static void answer_browser(void *data, const json *provider_url, const struct error *error)
{
    struct request *request = data;
    const struct sign_in *sign_in = request->state;
    request_set_header(request, "Referrer-Policy", "no-referrer");
    if (provider_url) {
        request_set_header(request, "Location", json_text(provider_url));
        request_reply(request, 302, NULL);
    } else if (!error) {
        sign_in_page_send(request, PAGE_CONNECTED, NULL);
    } else if (error->code == ERROR_NOT_FOUND || error->code == ERROR_DECLINED) {
        sign_in_page_send(request, error->code == ERROR_DECLINED ? PAGE_DECLINED : PAGE_STALE, NULL);
    } else {
        log_warning("signing in to %s failed: %s", sign_in->oauth->tool_name, error->message);
        /* The cause may name internal hosts, so a customer is not shown it. */
        sign_in_page_send(request, PAGE_FAILED, sign_in->oauth->is_per_customer ? NULL : error->message);
    }
}

/* Likewise answers, and returns NULL. */
static struct sign_in *admit_browser(struct request *request, const char *ticket)
{
    const char *unmarked = ticket;
    struct error *error = workspace_enter_by_mark(request, &unmarked);
    struct sign_in *sign_in = prepare(request, answer_browser);
    if (!error && sign_in_read_ticket(sign_in, &request->snapshot->catalog, ticket))
        return sign_in;
    sign_in_page_send(request, PAGE_STALE, NULL);
    return NULL;
}

static void open_link(struct request *request)
{
    struct sign_in *sign_in = admit_browser(request, request_path_part(request, "ticket"));
    if (sign_in)
        sign_in_begin(sign_in);
}

static void take_answer(struct request *request)
{
    struct sign_in *sign_in = admit_browser(request, json_get_text(request->query, "state"));
    if (sign_in)
        sign_in_complete(sign_in, request->query);
}

static void publish_client(struct request *request)
{
    struct error *error = check_public_url(request);
    answer_owner(request,
                 error ? NULL : client_metadata_document(request->arena, request->api->options.runtime->public_url),
                 error);
}

#define CONNECTION "/v1/admin/tools/{name}/connection"

static const struct route routes[] = {
    {"POST", CONNECTION, "Make a link that connects an account", make_link, .scope = SCOPE_ADMIN_WRITE,
     .body = "Account", .reply = "SignInLink"},
    {"GET", CONNECTION, "See whether an account is connected", read_connection, .scope = SCOPE_ADMIN_READ,
     .query = "Account", .reply = "Connection"},
    {"DELETE", CONNECTION, "Disconnect an account", disconnect, .scope = SCOPE_ADMIN_WRITE, .query = "Account",
     .status = 204},
    {"GET", SIGN_IN_PATH "/{ticket}", "Sends a browser on to the provider", open_link, .needs_no_key = true,
     .guest_limit = "other_requests", .status = 302},
    {"GET", CLIENT_CALLBACK_PATH, "Where the provider sends the browser back", take_answer, .needs_no_key = true,
     .guest_limit = "other_requests", .query = "ProviderAnswer"},
    {"GET", CLIENT_METADATA_PATH, "This server as an OAuth client", publish_client, .needs_no_key = true,
     .reply = "ClientMetadata"},
};

const struct route_group oauth_routes = {routes, COUNT_OF(routes), oauth_schemas};
