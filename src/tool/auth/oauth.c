#include "tool/auth/oauth.h"

#include "base/map.h"
#include "base/token.h"
#include "net/outbound.h"
#include "tool/auth/scope.h"

#include <string.h>

const char *oauth_setting(const struct oauth *oauth, const char *name)
{
    return json_get_text(oauth->settings, name);
}

static json *read_settings(struct arena *arena, const json *config)
{
    json *settings = json_new_object(arena);
    JSON_EACH (field, config)
        if (json_is_string(field.value) || json_is_number(field.value))
            json_set_text(arena, settings, field.key, slice_copy(arena, slice_trim(json_to_text(arena, field.value))));
    const char *scope = json_get_text(config, "scopes");
    JSON_EACH (item, json_get(config, "scopes"))
        scope = scope_union(arena, scope, json_text(item.value));
    json_set_text(arena, settings, "scope", scope_union(arena, NULL, scope));
    json_set(arena, settings, "parameters", json_get(config, "parameters"));
    return settings;
}

static enum oauth_grant choose_grant(const struct oauth *oauth)
{
    const char *grant = oauth_setting(oauth, "grant");
    if (grant)
        return text_equal(grant, "client_credentials") ? OAUTH_CLIENT_CREDENTIALS : OAUTH_AUTHORIZATION_CODE;
    if (oauth_setting(oauth, "token") || oauth_setting(oauth, "refresh_token"))
        return OAUTH_GIVEN_TOKEN;
    return oauth_setting(oauth, "token_url") && !oauth_setting(oauth, "authorization_url") && !oauth->is_per_customer
               ? OAUTH_CLIENT_CREDENTIALS
               : OAUTH_AUTHORIZATION_CODE;
}

static struct error *check_combination(struct arena *arena, const struct oauth *oauth)
{
    static const char *const ways[] = {[OAUTH_CLIENT_CREDENTIALS] = "client credentials",
                                       [OAUTH_AUTHORIZATION_CODE] = "an authorization code",
                                       [OAUTH_GIVEN_TOKEN] = "a given token"};
    bool signs_in = oauth->grant == OAUTH_AUTHORIZATION_CODE, is_given = oauth->grant == OAUTH_GIVEN_TOKEN,
         is_machine = oauth->grant == OAUTH_CLIENT_CREDENTIALS;
    bool has_token_url = oauth_setting(oauth, "token_url");
    const struct {
        const char *field;
        bool is_needed, is_unused;
    } rules[] = {
        {"client_id", is_machine || oauth_setting(oauth, "client_secret") || (signs_in && has_token_url)},
        {"client_secret", is_machine},
        {"authorization_url", signs_in && has_token_url, !signs_in},
        {"token_url", signs_in && oauth_setting(oauth, "authorization_url")},
        {"revocation_url", false, !signs_in},
        {"per", false, !signs_in && oauth->is_per_customer},
        {"token", false, !is_given},
        {"refresh_token", false, !is_given},
        {"parameters", false, is_given},
    };
    struct error *errors = NULL;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const char *field = rules[i].field, *way = ways[oauth->grant];
        bool is_set = json_get(oauth->settings, field);
        if (rules[i].is_needed && !is_set)
            error_append(&errors, error_new(arena, ERROR_INVALID, "OAuth with %s needs \"%s\" here", way, field));
        if (rules[i].is_unused && is_set)
            error_append(&errors,
                         error_at(arena,
                                  error_new(arena, ERROR_INVALID, "OAuth with %s does not use this; remove it", way),
                                  field));
    }
    return errors;
}

static struct error *check_parameters(struct arena *arena, const json *parameters)
{
    static const char own[] = "client_id client_secret code_challenge code_challenge_method grant_type redirect_uri "
                              "resource response_type scope state";
    struct error *errors = NULL;
    JSON_EACH (parameter, parameters)
        if (scope_covers(own, parameter.key))
            error_append(
                &errors,
                error_at(arena, error_new(arena, ERROR_INVALID, "the server sends this itself, from the other fields"),
                         parameter.key));
    return error_at(arena, errors, "parameters");
}

static struct error *compile_addresses(struct compilation *compilation, const struct oauth *oauth)
{
    static const char *const fields[] = {"issuer", "authorization_url", "token_url", "revocation_url"};
    struct error *errors = NULL;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *text = oauth_setting(oauth, fields[i]);
        struct url url;
        if (text)
            error_append(&errors,
                         error_at(compilation->arena, outbound_compile_url(compilation, text, &url), fields[i]));
    }
    return errors;
}

struct listing {
    struct arena *arena;
    json *origins;
};

static void list_origin(void *data, const char *origin, [[maybe_unused]] void *value)
{
    struct listing *listing = data;
    json_set_boolean(listing->arena, listing->origins, origin, true);
}

/* Sorted, so that moving a function does not change the binding. */
static json *sorted_origins(struct arena *arena, const json *destinations)
{
    struct map *sorted = map_new(arena);
    JSON_EACH (destination, destinations)
        map_put(sorted, json_text(destination.value), destination.value);
    struct listing listing = {arena, json_new_object(arena)};
    map_each(sorted, list_origin, &listing);
    return listing.origins;
}

static const char *compute_binding(struct arena *arena, const struct oauth *oauth)
{
    static const char *const fields[] = {"client_id", "issuer",   "authorization_url",
                                         "token_url", "resource", "destinations"};
    json *signed_in_for = json_new_object(arena);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        json_set(arena, signed_in_for, fields[i], json_get(oauth->settings, fields[i]));
    /* What came of a given token follows that secret, which is itself tied to the destinations. */
    const json *given = json_get(oauth->settings, oauth_setting(oauth, "refresh_token") ? "refresh_token" : "token");
    const json *bound = oauth->grant == OAUTH_GIVEN_TOKEN          ? given
                        : oauth->grant == OAUTH_AUTHORIZATION_CODE ? signed_in_for
                                                                   : oauth->settings;
    return token_sha256(arena, json_print(arena, bound));
}

struct error *oauth_compile(struct compilation *compilation, const struct tool *tool, const struct oauth **out)
{
    struct arena *arena = compilation->arena;
    json *settings = read_settings(arena, json_get(tool->config, "auth"));
    const char *mcp_url = json_get_text(tool->config, "url"), *ca_file;
    struct oauth *oauth = ARENA_NEW(arena, struct oauth);
    *oauth = (struct oauth){.tool_name = tool->name,
                            .is_per_customer = text_equal(json_get_text(settings, "per"), "customer"),
                            .is_for_mcp = mcp_url,
                            .settings = settings};
    *out = oauth;
    oauth->grant = choose_grant(oauth);
    json_set_text(arena, settings, "server_url", mcp_url ? mcp_url : json_text(json_at(compilation->destinations, 0)));
    if (!outbound_compile_ca_file(compilation, tool->config, &ca_file)) /* the kind reports its faults */
        json_set_text(arena, settings, "ca_file", ca_file);

    struct error *errors = check_combination(arena, oauth);
    error_append(&errors, compile_addresses(compilation, oauth));
    error_append(&errors, check_parameters(arena, json_get(settings, "parameters")));
    error_append(&errors, error_at(arena, header_check_value(arena, slice_of(oauth_setting(oauth, "token"))), "token"));
    json_set(arena, settings, "destinations", sorted_origins(arena, compilation->destinations));
    oauth->binding = compute_binding(arena, oauth);
    return errors;
}

struct oauth oauth_clone(struct arena *arena, const struct oauth *oauth)
{
    struct oauth copy = *oauth;
    copy.tool_name = text_copy(arena, oauth->tool_name);
    copy.binding = text_copy(arena, oauth->binding);
    copy.settings = json_clone(arena, oauth->settings);
    return copy;
}

const char *oauth_customer(const struct oauth *oauth, const struct caller *caller)
{
    const char *customer_id = json_get_text(caller->trusted, "customer_id");
    if (!oauth->is_per_customer)
        return "";
    return customer_id && *customer_id ? customer_id : NULL;
}

bool oauth_names_origin_of(struct arena *arena, const struct oauth *oauth, const char *url)
{
    struct url parsed;
    return url && !url_parse(arena, url, &parsed) && json_get(json_get(oauth->settings, "destinations"), parsed.origin);
}
