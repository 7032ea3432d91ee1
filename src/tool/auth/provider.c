#include "tool/auth/provider.h"

#include "base/clock.h"
#include "base/percent.h"
#include "base/token.h"
#include "net/form.h"

#include <sys/param.h>

enum { MAX_QUOTED_BYTES = 300, MAX_TOKEN_BYTES = 32 * 1024, RENEW_EARLY_MS = MINUTE_MS };

static void on_fetched(void *data, const struct fetch_response *response, const struct error *error)
{
    struct provider_call *call = data;
    struct grant_job *job = call->job;
    job->fetch = NULL;
    call->status = response->status;
    call->text = (struct slice){slice_copy(job->arena, response->body), response->body.length};
    json *reply = json_parse_or_null(job->arena, call->text);
    call->reply = json_is_object(reply) ? reply : NULL;
    call->challenge = text_copy(job->arena, fetch_header_list(response, "WWW-Authenticate"));
    job->next(job, error_prefix(job->arena, error_copy(job->arena, error), "OAuth"));
}

static bool stop_reading([[maybe_unused]] void *user, [[maybe_unused]] const struct fetch_response *response,
                         [[maybe_unused]] struct slice bytes)
{
    return false;
}

void provider_send(struct provider_call *call, grant_step *next)
{
    struct grant_job *job = call->job;
    bool is_post = call->content_type;
    job->next = next;
    headers_set(job->arena, &call->headers, "Accept", "application/json");
    if (is_post)
        headers_set(job->arena, &call->headers, "Content-Type", call->content_type);
    struct fetch_request request = {.method = is_post ? "POST" : "GET",
                                    .url = call->url,
                                    .headers = call->headers,
                                    .body = call->body,
                                    .trust = oauth_names_origin_of(job->arena, &job->oauth, call->url) ? GATE_CONFIGURED
                                                                                                       : GATE_UNTRUSTED,
                                    .allowed_networks = &job->allowed_networks,
                                    .ca_file = oauth_setting(&job->oauth, "ca_file"),
                                    .is_write = is_post,
                                    .follows_redirects = !is_post,
                                    .timeout_ms = PROVIDER_TIMEOUT_MS,
                                    .max_bytes = PROVIDER_MAX_REPLY_BYTES,
                                    .on_data = call->wants_no_body ? stop_reading : NULL,
                                    .on_done = on_fetched,
                                    .user = call};
    job->fetch = fetch_start(job->runtime->fetcher, &request);
}

struct error *provider_refusal(const struct provider_call *call, const char *what)
{
    struct arena *arena = call->job->arena;
    const char *code = json_get_text(call->reply, "error"), *detail = json_get_text(call->reply, "error_description");
    /* A success of an unknown shape may hold a token that the redactor has never seen. */
    struct slice words = code                 ? slice_of(detail ? text_format(arena, "%s: %s", code, detail) : code)
                         : call->status < 300 ? slice_of("the reply is not the JSON that OAuth specifies")
                         : call->reply        ? json_print(arena, call->reply)
                                              : slice_trim(call->text);
    return error_new(arena, ERROR_TOOL_FAILED, "OAuth: %s: HTTP %d%s%s", what, call->status, words.length ? ": " : "",
                     text_excerpt(arena, redact_text(arena, &call->job->redactor, words), MAX_QUOTED_BYTES));
}

const char *provider_field(const struct grant_job *job, const json *server, const char *name)
{
    const char *configured = oauth_setting(&job->oauth, name);
    return configured ? configured : json_get_text(server, name);
}

struct error *provider_check_trust(const struct grant_job *job, const json *server)
{
    const char *issuer = json_get_text(server, "issuer");
    bool has_secret = oauth_setting(&job->oauth, "client_secret") || oauth_setting(&job->oauth, "refresh_token");
    if (!has_secret || oauth_setting(&job->oauth, "token_url") ||
        oauth_names_origin_of(job->arena, &job->oauth, issuer))
        return NULL;
    return error_new(job->arena, ERROR_TOOL_FAILED,
                     "OAuth: the server names %s as its authorization server, and the tool's secret was not entered "
                     "for it; if that is right, set auth.issuer to it",
                     text_excerpt(job->arena, slice_of(issuer), MAX_QUOTED_BYTES));
}

struct token_request {
    struct provider_call call;
    const json *server;
    grant_step *next;
    bool is_refresh;
};

static void authenticate_client(struct token_request *request, json *fields)
{
    struct grant_job *job = request->call.job;
    struct arena *arena = job->arena;
    const char *id = provider_field(job, request->server, "client_id"),
               *secret = provider_field(job, request->server, "client_secret");
    redactor_add(arena, &job->redactor, secret);
    if (!secret || text_equal(provider_field(job, request->server, "client_auth"), "body")) {
        json_set_text(arena, fields, "client_id", id);
        json_set_text(arena, fields, "client_secret", secret);
        return;
    }
    struct buffer pair = {.arena = arena};
    percent_encode(&pair, slice_of(id));
    buffer_add_byte(&pair, ':');
    percent_encode(&pair, slice_of(secret));
    const char *header = text_format(arena, "Basic %s", base64_encode(arena, buffer_slice(&pair), BASE64_STANDARD));
    redactor_add(arena, &job->redactor, header);
    headers_set(arena, &request->call.headers, "Authorization", header);
}

static void forget_tokens(json *record, bool keeps_refresh_token)
{
    json_remove(record, "access_token");
    json_remove(record, "renew_at");
    json_remove(record, "expires_at");
    if (!keeps_refresh_token)
        json_remove(record, "refresh_token");
}

static void keep_tokens(struct token_request *request)
{
    struct grant_job *job = request->call.job;
    struct arena *arena = job->arena;
    const json *reply = request->call.reply, *expires_in = json_get(reply, "expires_in");
    forget_tokens(job->record, request->is_refresh);
    json_set(arena, job->record, "access_token", json_get(reply, "access_token"));
    if (json_slice(json_get(reply, "refresh_token")).length && job->oauth.grant != OAUTH_CLIENT_CREDENTIALS)
        json_set(arena, job->record, "refresh_token", json_get(reply, "refresh_token"));
    json_set(arena, job->record, "server", request->server);

    int64_t seconds = json_integer(expires_in), now = clock_now_ms();
    if (json_is_string(expires_in))
        text_to_integer(json_text(expires_in), &seconds);
    if (seconds <= 0 || seconds > INT32_MAX)
        return;
    int64_t lifetime_ms = seconds * SECOND_MS;
    json_set_integer(arena, job->record, "expires_at", now + lifetime_ms);
    json_set_integer(arena, job->record, "renew_at", now + lifetime_ms - MIN(RENEW_EARLY_MS, lifetime_ms / 4));
}

static struct error *explain_refusal(struct token_request *request)
{
    const struct provider_call *call = &request->call;
    struct grant_job *job = call->job;
    const char *code = json_get_text(call->reply, "error");
    struct error *error = provider_refusal(call, "the token endpoint gave no token");
    bool blames_client = text_equal(code, "invalid_client");
    if (blames_client && oauth_setting(&job->oauth, "client_id")) {
        error->message = text_format(job->arena, "%s. Check client_id, client_secret and client_auth", error->message);
        return error;
    }
    if (blames_client)
        grants_set_registration(job->runtime->grants, &job->oauth, NULL);
    /* Servers differ in how they refuse a refresh token, so any refusal calls for a sign-in; but few erase it. */
    if (request->is_refresh && (call->status == 400 || call->status == 401 || (call->status == 200 && code)))
        error->code = ERROR_AUTH_REQUIRED;
    if (error->code == ERROR_AUTH_REQUIRED && (blames_client || text_equal(code, "invalid_grant")))
        forget_tokens(job->record, false);
    return error;
}

static void on_token(struct grant_job *job, struct error *error)
{
    struct token_request *request = job->operation;
    const struct provider_call *call = &request->call;
    struct slice token = json_slice(json_get(call->reply, "access_token"));
    job->spends_token = false;
    if (!error && (call->status >= 300 || !token.length))
        error = explain_refusal(request);
    if (!error && (token.length > MAX_TOKEN_BYTES || header_check_value(job->arena, token)))
        error = error_new(job->arena, ERROR_BAD_REPLY,
                          "OAuth: the access token is over %d bytes or holds a control character", MAX_TOKEN_BYTES);
    if (!error)
        keep_tokens(request);
    request->next(job, error);
}

static void post_as_client(struct token_request *request, const char *endpoint, json *fields, grant_step *on_reply)
{
    static const char *const secrets[] = {"refresh_token", "token", "code", "code_verifier"};
    struct grant_job *job = request->call.job;
    struct error *error = provider_check_trust(job, request->server);
    if (error) {
        request->next(job, error);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        redactor_add(job->arena, &job->redactor, json_get_text(fields, secrets[i]));
    authenticate_client(request, fields);
    struct buffer form = {.arena = job->arena};
    JSON_EACH (field, fields)
        form_add(job->arena, &form, field.key, field.value);
    request->call.url = provider_field(job, request->server, endpoint);
    request->call.content_type = "application/x-www-form-urlencoded";
    request->call.body = buffer_slice(&form);
    job->spends_token = request->is_refresh;
    provider_send(&request->call, on_reply);
}

void provider_request_token(struct grant_job *job, const json *server, json *fields, grant_step *next)
{
    struct token_request *request = job->operation = ARENA_NEW(job->arena, struct token_request);
    *request = (struct token_request){{job}, server, next, .is_refresh = json_get(fields, "refresh_token")};
    json_set_text(job->arena, fields, "resource", provider_field(job, server, "resource"));
    post_as_client(request, "token_url", fields, on_token);
}

static void on_revocation(struct grant_job *job, struct error *error)
{
    const struct token_request *request = job->operation;
    if (!error && request->call.status >= 300)
        error = provider_refusal(&request->call, "the token was not revoked");
    request->next(job, error);
}

void provider_revoke(struct grant_job *job, const json *server, const char *token, grant_step *next)
{
    struct token_request *request = job->operation = ARENA_NEW(job->arena, struct token_request);
    *request = (struct token_request){{job}, server, next};
    json *fields = json_new_object(job->arena);
    json_set_text(job->arena, fields, "token", token);
    post_as_client(request, "revocation_url", fields, on_revocation);
}
