#include "tool/auth/client.h"

#include "base/clock.h"
#include "net/url.h"
#include "tool/auth/provider.h"
#include "tool/auth/scope.h"

/* A server may drop a registration at any time, and only the user's browser would be told. */
enum { REGISTRATION_REUSE_MS = HOUR_MS };

struct registering {
    struct provider_call call;
    json *server, *request;
    grant_step *next;
};

const char *client_callback_url(struct arena *arena, const char *public_url)
{
    return text_format(arena, "%s" CLIENT_CALLBACK_PATH, public_url);
}

static bool is_on_loopback(struct arena *arena, const char *public_url)
{
    struct url url;
    struct address address;
    return !url_parse(arena, public_url, &url) &&
           (text_equal(url.host, "localhost") || (address_parse(url.host, &address) && address_is_loopback(&address)));
}

static json *describe_client(struct arena *arena, const char *public_url, const char *auth_method)
{
    json *client = json_parse_or_null(arena, slice_of("{\"client_name\": \"Beseda\", \"response_types\": [\"code\"], "
                                                      "\"grant_types\": [\"authorization_code\", \"refresh_token\"]}"));
    json_push(arena, json_set_array(arena, client, "redirect_uris"),
              json_new_text(arena, client_callback_url(arena, public_url)));
    json_set_text(arena, client, "application_type", is_on_loopback(arena, public_url) ? "native" : "web");
    json_set_text(arena, client, "token_endpoint_auth_method", auth_method);
    return client;
}

static const char *metadata_url(struct arena *arena, const char *public_url)
{
    return text_format(arena, "%s" CLIENT_METADATA_PATH, public_url);
}

json *client_metadata_document(struct arena *arena, const char *public_url)
{
    json *document = describe_client(arena, public_url, "none");
    json_set_text(arena, document, "client_id", metadata_url(arena, public_url));
    return document;
}

static void on_registered(struct grant_job *job, struct error *error)
{
    struct arena *arena = job->arena;
    struct registering *registering = job->operation;
    const json *reply = registering->call.reply;
    if (!error && (registering->call.status >= 300 || !json_get_text(reply, "client_id")))
        error = provider_refusal(&registering->call, "the server would not register a client; set auth.client_id");
    if (error) {
        registering->next(job, error);
        return;
    }
    json *registration = json_new_object(arena), *client = json_set_object(arena, registration, "client");
    const char *method = json_get_text(reply, "token_endpoint_auth_method");
    json_set(arena, client, "client_id", json_get(reply, "client_id"));
    if (!text_equal(method, "none"))
        json_set(arena, client, "client_secret", json_get(reply, "client_secret"));
    if (method)
        json_set_text(arena, client, "client_auth", text_equal(method, "client_secret_post") ? "body" : "basic");
    json_set(arena, registration, "request", registering->request);
    json_set_integer(arena, registration, "at", clock_now_ms());
    grants_set_registration(job->runtime->grants, &job->oauth, registration);
    json_merge(arena, registering->server, client);
    registering->next(job, NULL);
}

static json *describe_for_registration(const struct grant_job *job, const json *server, const char *scope)
{
    const char *method = json_is_true(json_get(server, "takes_public_clients"))           ? "none"
                         : text_equal(provider_field(job, server, "client_auth"), "body") ? "client_secret_post"
                                                                                          : "client_secret_basic";
    json *client = describe_client(job->arena, job->runtime->public_url, method);
    /* Some servers allow a client only the scopes that it registered; others refuse those that they do not list. */
    if (!json_get(server, "scopes") || scope_covers(json_get_text(server, "scopes"), scope))
        json_set_text(job->arena, client, "scope", scope);
    return client;
}

static void register_client(struct grant_job *job, json *server, const char *scope, grant_step *next)
{
    struct arena *arena = job->arena;
    const json *client = describe_for_registration(job, server, scope);
    json *request = json_copy(arena, client);
    json_set(arena, request, "issuer", json_get(server, "issuer"));
    const json *earlier = grants_registration(arena, job->runtime->grants, &job->oauth);
    if (json_equal(json_get(earlier, "request"), request) &&
        clock_now_ms() < json_get_integer(earlier, "at") + REGISTRATION_REUSE_MS) {
        json_merge(arena, server, json_get(earlier, "client"));
        next(job, NULL);
        return;
    }
    struct registering *registering = job->operation = ARENA_NEW(arena, struct registering);
    *registering = (struct registering){
        {job, json_get_text(server, "registration_url"), "application/json", json_print(arena, client)},
        server,
        request,
        next};
    provider_send(&registering->call, on_registered);
}

void client_identify(struct grant_job *job, json *server, const char *scope, grant_step *next)
{
    const char *public_url = job->runtime->public_url;
    if (oauth_setting(&job->oauth, "client_id")) {
        next(job, NULL);
    } else if (json_is_true(json_get(server, "takes_metadata_documents")) && text_starts_with(public_url, "https:")) {
        json_set_text(job->arena, server, "client_id", metadata_url(job->arena, public_url));
        next(job, NULL);
    } else if (json_get(server, "registration_url")) {
        register_client(job, server, scope, next);
    } else {
        next(job, error_new(job->arena, ERROR_TOOL_FAILED,
                            "OAuth: the server does not register clients by itself; register one with the redirect "
                            "address %s, and set auth.client_id",
                            client_callback_url(job->arena, public_url)));
    }
}
