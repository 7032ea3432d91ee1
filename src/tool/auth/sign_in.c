#include "tool/auth/sign_in.h"

#include "base/token.h"
#include "net/form.h"
#include "store/rows/workspace_rows.h"
#include "store/vault.h"
#include "tool/auth/challenge.h"
#include "tool/auth/client.h"
#include "tool/auth/discovery.h"
#include "tool/auth/provider.h"
#include "tool/auth/scope.h"

#include <sodium.h>
#include <string.h>

enum { SHORT_DIGEST_BYTES = 16, MAX_QUOTED_BYTES = 300 };

/*
 * A link's ticket and the "state" that the provider gets are both a sealed list of these, so making one writes nothing.
 * Only a state has the attempt, and so the provider cannot use it as a link.
 */
enum { TICKET_TOOL, TICKET_BINDING, TICKET_CUSTOMER, TICKET_ISSUED_AT, TICKET_ATTEMPT };
static const char ticket_purpose[] = "sign-in ticket";

static const char *seal_ticket(struct arena *arena, const struct tool_runtime *runtime, const struct oauth *oauth,
                               const char *customer_id, const char *attempt_id)
{
    json *ticket = json_new_array(arena);
    json_push(arena, ticket, json_new_text(arena, oauth->tool_name));
    json_push(arena, ticket,
              json_new_text(arena, slice_copy(arena, (struct slice){oauth->binding, SHORT_DIGEST_BYTES})));
    json_push(arena, ticket, json_new_text(arena, customer_id));
    json_push(arena, ticket, json_new_integer(arena, clock_now_ms()));
    json_push(arena, ticket, json_new_text(arena, attempt_id));
    const char *purpose = workspace_marked(arena, runtime->store, ticket_purpose);
    return workspace_marked(arena, runtime->store,
                            vault_seal(arena, runtime->vault, purpose, json_print(arena, ticket)));
}

json *sign_in_link(struct arena *arena, const struct tool_runtime *runtime, const struct oauth *oauth,
                   const char *customer_id)
{
    json *link = json_new_object(arena);
    json_set_text(arena, link, "tool", text_copy(arena, oauth->tool_name));
    json_set_text(arena, link, "url",
                  text_format(arena, "%s" SIGN_IN_PATH "/%s", runtime->public_url,
                              seal_ticket(arena, runtime, oauth, customer_id, NULL)));
    json_set_text(arena, link, "expires_at", clock_format_utc(arena, clock_now_ms() + SIGN_IN_LINK_MS));
    return link;
}

bool sign_in_read_ticket(struct sign_in *sign_in, const struct catalog *catalog, const char *sealed)
{
    struct slice text;
    const char *purpose = workspace_marked(sign_in->arena, sign_in->runtime->store, ticket_purpose);
    const char *unmarked =
        slice_copy(sign_in->arena, (struct slice){sealed, sealed ? strcspn(sealed, WORKSPACE_MARK) : 0});
    if (!sign_in->runtime->public_url ||
        !vault_unseal(sign_in->arena, sign_in->runtime->vault, purpose, unmarked, &text))
        return false;
    const json *ticket = sign_in->ticket = json_parse_or_null(sign_in->arena, text);
    const struct tool *tool = catalog->find(catalog, tool_type.name, json_text(json_at(ticket, TICKET_TOOL)));
    const struct oauth *oauth = sign_in->oauth = tool ? oauth_of(tool) : NULL;
    sign_in->sealed_ticket = sealed;
    sign_in->customer_id = json_text(json_at(ticket, TICKET_CUSTOMER));
    /* The tool may have been edited since, and a customer's link must not connect the whole workspace. */
    return oauth && text_starts_with(oauth->binding, json_text(json_at(ticket, TICKET_BINDING))) &&
           oauth->grant == OAUTH_AUTHORIZATION_CODE && oauth->is_per_customer == (*sign_in->customer_id != 0) &&
           clock_now_ms() < json_integer(json_at(ticket, TICKET_ISSUED_AT)) + SIGN_IN_LINK_MS;
}

void sign_in_finish(struct grant_job *job, const json *result, const struct error *error)
{
    struct sign_in *sign_in = job->state;
    sign_in->on_done(sign_in->user, result, error);
    grant_job_end(job, NULL);
}

void sign_in_start(struct sign_in *sign_in, grant_step *next)
{
    struct grant_job *job =
        grant_job_new(sign_in->runtime, sign_in->oauth, sign_in->customer_id, sign_in->allowed_networks);
    job->state = sign_in;
    grant_job_exclude_others(job, next);
}

static const char *attempt_id(struct grant_job *job)
{
    const char *digest = token_sha256(job->arena, json_print(job->arena, json_get(job->record, "attempt")));
    return slice_copy(job->arena, (struct slice){digest, SHORT_DIGEST_BYTES});
}

static struct error *check_ticket(struct grant_job *job, const char *wanted_attempt)
{
    const json *ticket = ((struct sign_in *)job->state)->ticket;
    if (json_integer(json_at(ticket, TICKET_ISSUED_AT)) >= json_get_integer(job->record, "changed_at") &&
        slice_equal(json_slice(json_at(ticket, TICKET_ATTEMPT)), slice_of(wanted_attempt)))
        return NULL;
    return error_new(job->arena, ERROR_NOT_FOUND, "this link has been used, or is no longer valid");
}

/* Only this server can derive it from the state, so it needs no storing. */
static const char *code_verifier(struct grant_job *job, const char *state)
{
    return vault_sign(job->arena, job->runtime->vault, "PKCE verifier", slice_of(state));
}

static const char *code_challenge(struct arena *arena, const char *verifier)
{
    unsigned char digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, (const unsigned char *)verifier, strlen(verifier));
    return base64_encode(arena, (struct slice){(const char *)digest, sizeof digest}, BASE64_URL);
}

static void send_to_provider(struct grant_job *job, struct error *error)
{
    struct arena *arena = job->arena;
    if (error) {
        sign_in_finish(job, NULL, error);
        return;
    }
    const json *server = json_get(job->record, "attempt");
    const char *scope = json_get_text(server, "scope"),
               *state = seal_ticket(arena, job->runtime, &job->oauth, job->customer_id, attempt_id(job));
    json *query = json_new_object(arena);
    json_set_text(arena, query, "response_type", "code");
    json_set_text(arena, query, "client_id", provider_field(job, server, "client_id"));
    json_set_text(arena, query, "redirect_uri", client_callback_url(arena, job->runtime->public_url));
    json_set_text(arena, query, "scope", scope);
    json_set_text(arena, query, "resource", provider_field(job, server, "resource"));
    json_set_text(arena, query, "state", state);
    json_set_text(arena, query, "code_challenge", code_challenge(arena, code_verifier(job, state)));
    json_set_text(arena, query, "code_challenge_method", "S256");
    /* Without this, OpenID Connect has the provider ignore offline_access. */
    json_set_text(arena, query, "prompt", scope_covers(scope, "offline_access") ? "consent" : NULL);
    json_merge(arena, query, json_get(job->oauth.settings, "parameters"));
    sign_in_finish(job,
                   json_new_text(arena, form_set_query(arena, provider_field(job, server, "authorization_url"), query)),
                   NULL);
}

static void on_identified(struct grant_job *job, struct error *error)
{
    if (error)
        sign_in_finish(job, NULL, error);
    else
        grant_job_save(job, send_to_provider);
}

/* The owner's scopes, or else those that the server asks for. A step-up adds to what was asked for before. */
static const char *choose_scope(struct grant_job *job, const json *server)
{
    struct arena *arena = job->arena;
    const json *challenge = json_get(job->record, "challenge");
    const char *scope = provider_field(job, server, "scope");
    if (challenge_wants_scope(challenge))
        scope = scope_union(arena, scope_union(arena, json_get_text(job->record, "scope"), scope),
                            json_get_text(challenge, "scope"));
    /* Alone, offline_access would take the place of the provider's default scopes. */
    if (scope && scope_covers(json_get_text(server, "scopes"), "offline_access"))
        scope = scope_union(arena, scope, "offline_access");
    return scope;
}

static void on_discovered(struct grant_job *job, struct error *error)
{
    json *server = json_get(job->record, "attempt");
    if (error) {
        sign_in_finish(job, NULL, error);
        return;
    }
    json_set_text(job->arena, server, "scope", choose_scope(job, server));
    client_identify(job, server, json_get_text(server, "scope"), on_identified);
}

static void begin(struct grant_job *job, struct error *error)
{
    if (error || (error = check_ticket(job, NULL)))
        sign_in_finish(job, NULL, error);
    else
        discovery_start(job, json_get(job->record, "challenge"), json_set_object(job->arena, job->record, "attempt"),
                        on_discovered);
}

void sign_in_begin(struct sign_in *sign_in)
{
    sign_in_start(sign_in, begin);
}

static void on_connected(struct grant_job *job, struct error *error)
{
    sign_in_finish(job, NULL, error);
}

static void on_exchanged(struct grant_job *job, struct error *error)
{
    if (error) {
        sign_in_finish(job, NULL, error);
        return;
    }
    json_set(job->arena, job->record, "scope", json_pointer(job->record, "/attempt/scope"));
    json_remove(job->record, "attempt");
    json_remove(job->record, "challenge");
    grant_job_save_account(job, on_connected);
}

static const char *quote(struct arena *arena, const json *answer, const char *name)
{
    return text_excerpt(arena, json_slice(json_get(answer, name)), MAX_QUOTED_BYTES);
}

/* The issuer is checked first (RFC 9207): an answer from another server must not reach this one's token endpoint. */
static struct error *check_answer(struct arena *arena, const json *server, const json *answer)
{
    const char *issuer = json_get_text(server, "issuer"), *answering = json_get_text(answer, "iss");
    if (answering ? issuer && !text_equal(answering, issuer) : json_is_true(json_get(server, "sends_issuer")))
        return error_new(arena, ERROR_FORBIDDEN, "OAuth: the answer should come from %s, but its iss is \"%s\"",
                         quote(arena, server, "issuer"), quote(arena, answer, "iss"));
    if (json_get(answer, "error"))
        return error_new(
            arena, text_equal(json_get_text(answer, "error"), "access_denied") ? ERROR_DECLINED : ERROR_TOOL_FAILED,
            "OAuth: the provider answered %s %s", quote(arena, answer, "error"),
            quote(arena, answer, "error_description"));
    return json_get(answer, "code") ? NULL : error_new(arena, ERROR_INVALID, "OAuth: the answer has no code");
}

static void exchange_code(struct grant_job *job, struct error *error)
{
    struct arena *arena = job->arena;
    const struct sign_in *sign_in = job->state;
    const json *server = json_get(job->record, "attempt");
    if (error || (error = check_ticket(job, server ? attempt_id(job) : "none")) ||
        (error = check_answer(arena, server, sign_in->answer))) {
        sign_in_finish(job, NULL, error);
        return;
    }
    json *fields = json_new_object(arena);
    json_set_text(arena, fields, "grant_type", "authorization_code");
    json_set(arena, fields, "code", json_get(sign_in->answer, "code"));
    json_set_text(arena, fields, "redirect_uri", client_callback_url(arena, job->runtime->public_url));
    json_set_text(arena, fields, "code_verifier", code_verifier(job, sign_in->sealed_ticket));
    provider_request_token(job, server, fields, on_exchanged);
}

void sign_in_complete(struct sign_in *sign_in, const json *answer)
{
    sign_in->answer = answer;
    sign_in_start(sign_in, exchange_code);
}
