#include "tool/auth/discovery.h"

#include "net/url.h"
#include "tool/auth/challenge.h"
#include "tool/auth/provider.h"
#include "tool/auth/scope.h"

#include <string.h>

enum { MAX_SCOPE_LIST_BYTES = 8192, MAX_QUOTED_BYTES = 300 };

struct discovery {
    struct provider_call call;
    json *server;
    struct url resource, issuer;
    bool has_resource_metadata;

    LIST(const char *) candidates; /* the places where the document that is wanted may be */
    size_t tried;
    void (*on_document)(struct discovery *discovery, const json *document);
    grant_step *next;
};

static void finish(struct discovery *discovery, struct error *error)
{
    discovery->next(discovery->call.job, error);
}

static const char *quote(const struct discovery *discovery, const char *text)
{
    return text ? text_excerpt(discovery->call.job->arena, slice_of(text), MAX_QUOTED_BYTES) : "nothing";
}

#define FAULT(discovery, ...) error_new((discovery)->call.job->arena, ERROR_TOOL_FAILED, "OAuth: " __VA_ARGS__)

static struct slice without_final_slash(const char *text)
{
    return (struct slice){text, slice_of(text).length - text_ends_with(text, "/")};
}

static bool is_same_issuer(const char *left, const char *right)
{
    return slice_equal(without_final_slash(left), without_final_slash(right));
}

static const char *join_scopes(struct arena *arena, const json *list)
{
    struct buffer scope = {.arena = arena};
    JSON_EACH (item, list)
        if (json_is_string(item.value))
            buffer_join(&scope, " ", json_text(item.value));
    return scope.length && scope.length <= MAX_SCOPE_LIST_BYTES ? buffer_text(&scope) : NULL;
}

/* Tokens of a server on https never travel in the clear, whatever its metadata says. */
static struct error *parse_discovered(struct discovery *discovery, const char *name, const char *text, struct url *out)
{
    struct grant_job *job = discovery->call.job;
    if (!text || url_parse(job->arena, text, out))
        return FAULT(discovery, "the metadata has no usable %s: it gives %s", name, quote(discovery, text));
    if (discovery->resource.is_secure && !out->is_secure && !oauth_names_origin_of(job->arena, &job->oauth, text))
        return FAULT(discovery, "the metadata's %s, %s, is not on https", name, quote(discovery, text));
    return NULL;
}

static void try_candidate(struct discovery *discovery);

static void on_candidate(struct grant_job *job, struct error *error)
{
    struct discovery *discovery = job->operation;
    const struct provider_call *call = &discovery->call;
    if (!error && (call->status >= 500 || call->status == 429))
        error = provider_refusal(call, text_format(job->arena, "cannot read %s", quote(discovery, call->url)));
    if (error)
        finish(discovery, error);
    else if (call->status == 200 && (json_get(call->reply, "issuer") || json_get(call->reply, "resource")))
        discovery->on_document(discovery, call->reply);
    else
        try_candidate(discovery);
}

static void try_candidate(struct discovery *discovery)
{
    if (discovery->tried == discovery->candidates.count) {
        discovery->on_document(discovery, NULL);
        return;
    }
    discovery->call = (struct provider_call){discovery->call.job, discovery->candidates.items[discovery->tried++]};
    provider_send(&discovery->call, on_candidate);
}

/* The origin, the well-known name, then the path. */
static void add_well_known(struct discovery *discovery, const char *origin, const char *name, const char *path)
{
    struct arena *arena = discovery->call.job->arena;
    LIST_PUSH(arena, discovery->candidates,
              text_format(arena, "%s/.well-known/%s%s", origin, name, slice_copy(arena, without_final_slash(path))));
}

static struct error *read_endpoints(struct discovery *discovery, const json *metadata)
{
    struct grant_job *job = discovery->call.job;
    const struct {
        const char *name, *key;
        bool is_needed;
    } endpoints[] = {{"token_endpoint", "token_url", true},
                     {"authorization_endpoint", "authorization_url", job->oauth.grant == OAUTH_AUTHORIZATION_CODE},
                     {"registration_endpoint", "registration_url"},
                     {"revocation_endpoint", "revocation_url"}};
    for (size_t i = 0; i < COUNT_OF(endpoints); i++) {
        struct url url;
        struct error *error =
            parse_discovered(discovery, endpoints[i].name, json_get_text(metadata, endpoints[i].name), &url);
        if (error && endpoints[i].is_needed)
            return error;
        if (!error)
            json_set_text(job->arena, discovery->server, endpoints[i].key, url.text);
    }
    return NULL;
}

static struct error *read_server_metadata(struct discovery *discovery, const json *metadata)
{
    struct grant_job *job = discovery->call.job;
    struct arena *arena = job->arena;
    json *server = discovery->server;
    const char *issuer = json_get_text(metadata, "issuer"), *expected = json_get_text(server, "issuer");
    if (!is_same_issuer(issuer, expected))
        return FAULT(discovery, "the metadata of %s is that of another issuer, %s", quote(discovery, expected),
                     quote(discovery, issuer));
    if (job->oauth.grant == OAUTH_AUTHORIZATION_CODE &&
        !json_has_text(json_get(metadata, "code_challenge_methods_supported"), "S256"))
        return FAULT(discovery, "%s does not declare PKCE with S256; if it has it, set authorization_url and token_url",
                     quote(discovery, issuer));
    const json *methods = json_get(metadata, "token_endpoint_auth_methods_supported");
    if (json_has_text(methods, "client_secret_post") && !json_has_text(methods, "client_secret_basic"))
        json_set_text(arena, server, "client_auth", "body");
    json_set_text(arena, server, "issuer", issuer);
    json_set_text(arena, server, "scopes", join_scopes(arena, json_get(metadata, "scopes_supported")));
    json_set_boolean(arena, server, "takes_public_clients", json_has_text(methods, "none"));
    json_set(arena, server, "sends_issuer", json_get(metadata, "authorization_response_iss_parameter_supported"));
    json_set(arena, server, "takes_metadata_documents", json_get(metadata, "client_id_metadata_document_supported"));
    return read_endpoints(discovery, metadata);
}

/* MCP's revision 2025-03-26 names these for a server that publishes nothing. */
static void assume_endpoints(struct discovery *discovery)
{
    static const char *const paths[][2] = {
        {"authorization_url", "authorize"}, {"token_url", "token"}, {"registration_url", "register"}};
    struct arena *arena = discovery->call.job->arena;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        json_set_text(arena, discovery->server, paths[i][0],
                      text_format(arena, "%s/%s", discovery->issuer.origin, paths[i][1]));
}

static void on_server_metadata(struct discovery *discovery, const json *metadata)
{
    struct grant_job *job = discovery->call.job;
    struct error *error = NULL;
    if (metadata)
        error = read_server_metadata(discovery, metadata);
    else if (job->oauth.is_for_mcp && !discovery->has_resource_metadata && !oauth_setting(&job->oauth, "issuer"))
        assume_endpoints(discovery);
    else
        error = FAULT(discovery, "there is no metadata at %s; correct auth.issuer, or set the endpoints under auth",
                      quote(discovery, discovery->candidates.items[0]));
    finish(discovery, error ? error : provider_check_trust(job, discovery->server));
}

static void find_server_metadata(struct discovery *discovery, const char *issuer)
{
    struct arena *arena = discovery->call.job->arena;
    const struct url *url = &discovery->issuer;
    struct error *error = parse_discovered(discovery, "authorization server", issuer, &discovery->issuer);
    if (error) {
        finish(discovery, error);
        return;
    }
    json_set_text(arena, discovery->server, "issuer", issuer);
    discovery->candidates.count = discovery->tried = 0;
    add_well_known(discovery, url->origin, "oauth-authorization-server", url->path);
    add_well_known(discovery, url->origin, "openid-configuration", url->path);
    if (without_final_slash(url->path).length)
        LIST_PUSH(arena, discovery->candidates, url_with_path(arena, url, "/.well-known/openid-configuration"));
    discovery->on_document = on_server_metadata;
    try_candidate(discovery);
}

/* Otherwise a server could have a token issued for another one, and use it there. */
static bool describes_our_server(const struct discovery *discovery, const char *resource)
{
    const struct grant_job *job = discovery->call.job;
    struct url url;
    if (!resource || url_parse(job->arena, resource, &url) || !text_equal(url.origin, discovery->resource.origin))
        return text_equal(resource, oauth_setting(&job->oauth, "resource"));
    const char *path = slice_copy(job->arena, without_final_slash(url.path)), *ours = discovery->resource.path;
    return !job->oauth.is_for_mcp || (text_starts_with(ours, path) && strchr("/", ours[strlen(path)]));
}

static void on_resource_metadata(struct discovery *discovery, const json *metadata)
{
    struct grant_job *job = discovery->call.job;
    const char *resource = json_get_text(metadata, "resource"), *issuer = oauth_setting(&job->oauth, "issuer");
    if (metadata && !describes_our_server(discovery, resource)) {
        finish(discovery,
               FAULT(discovery, "the server's metadata describes another resource, %s", quote(discovery, resource)));
        return;
    }
    discovery->has_resource_metadata = metadata;
    json_set_text(job->arena, discovery->server, "resource", resource);
    if (!json_get(discovery->server, "scope"))
        json_set_text(job->arena, discovery->server, "scope",
                      join_scopes(job->arena, json_get(metadata, "scopes_supported")));
    if (!issuer)
        issuer = json_text(json_at(json_get(metadata, "authorization_servers"), 0));
    find_server_metadata(discovery, issuer ? issuer : discovery->resource.origin);
}

static void find_resource_metadata(struct discovery *discovery, const json *challenge)
{
    static const char name[] = "oauth-protected-resource";
    struct arena *arena = discovery->call.job->arena;
    const char *linked = json_get_text(challenge, "resource_metadata");
    struct url url;
    if (linked && !parse_discovered(discovery, "resource_metadata", linked, &url))
        LIST_PUSH(arena, discovery->candidates, url.text);
    if (without_final_slash(discovery->resource.path).length)
        add_well_known(discovery, discovery->resource.origin, name, discovery->resource.path);
    add_well_known(discovery, discovery->resource.origin, name, "");
    json_set_text(arena, discovery->server, "scope", scope_union(arena, NULL, json_get_text(challenge, "scope")));
    discovery->on_document = on_resource_metadata;
    try_candidate(discovery);
}

static void on_probed(struct grant_job *job, struct error *error)
{
    struct discovery *discovery = job->operation;
    if (error)
        finish(discovery, error);
    else
        find_resource_metadata(discovery, challenge_parse(job->arena, discovery->call.challenge));
}

void discovery_start(struct grant_job *job, const json *challenge, json *server, grant_step *next)
{
    const struct oauth *oauth = &job->oauth;
    struct discovery *discovery = job->operation = ARENA_NEW(job->arena, struct discovery);
    *discovery = (struct discovery){.call.job = job, .server = server, .next = next};
    const struct url *resource = &discovery->resource;
    const char *issuer = oauth_setting(oauth, "issuer"), *url = oauth_setting(oauth, "server_url");
    if (oauth_setting(oauth, "token_url")) {
        json_set_text(job->arena, server, "issuer", issuer);
        finish(discovery, NULL);
    } else if (!url || url_parse(job->arena, url, &discovery->resource)) {
        finish(discovery, FAULT(discovery, "the tool has no address to start discovery from; set auth.token_url"));
    } else if (issuer && !oauth->is_for_mcp) {
        find_server_metadata(discovery, issuer);
    } else {
        if (oauth->is_for_mcp)
            json_set_text(job->arena, server, "resource",
                          text_format(job->arena, "%s%s", resource->origin, resource->path[1] ? resource->path : ""));
        discovery->call = (struct provider_call){job, resource->text, .wants_no_body = true};
        if (json_count(challenge))
            find_resource_metadata(discovery, challenge);
        else
            provider_send(&discovery->call, on_probed);
    }
}
