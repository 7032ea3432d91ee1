/* What the owner may do with a connected account: see its state, and disconnect it. */
#include "tool/auth/provider.h"
#include "tool/auth/sign_in.h"

#include "base/log.h"

static void set_moment(struct grant_job *job, json *view, const char *name, const char *key)
{
    if (json_get(job->record, key))
        json_set_text(job->arena, view, name, clock_format_utc(job->arena, json_get_integer(job->record, key)));
}

static void describe(struct grant_job *job, struct error *error)
{
    const json *record = job->record;
    bool is_renewable = json_get(record, "refresh_token"), has_token = is_renewable || json_get(record, "access_token");
    bool has_expired =
        !is_renewable && json_get(record, "expires_at") && clock_now_ms() >= json_get_integer(record, "expires_at");
    json *view = json_new_object(job->arena);
    json_set_text(job->arena, view, "status",
                  !json_get(record, "server")                                  ? "not_connected"
                  : !has_token || has_expired || json_get(record, "challenge") ? "needs_sign_in"
                                                                               : "connected");
    if (has_token) {
        json_set(job->arena, view, "scope", json_get(record, "scope"));
        json_set(job->arena, view, "issuer", json_pointer(record, "/server/issuer"));
        json_set_boolean(job->arena, view, "renewable", is_renewable);
        set_moment(job, view, "connected_at", "changed_at");
        set_moment(job, view, "token_expires_at", "expires_at");
    }
    sign_in_finish(job, view, error);
}

void sign_in_describe(struct sign_in *sign_in)
{
    sign_in_start(sign_in, describe);
}

static void on_revoked(struct grant_job *job, struct error *error)
{
    if (error)
        log_warning("%s is disconnected, but its provider was not told: %s", job->oauth.tool_name, error->message);
    sign_in_finish(job, NULL, NULL);
}

static void on_forgotten(struct grant_job *job, struct error *error)
{
    const json *earlier = job->operation, *server = json_get(earlier, "server");
    const char *token = json_get_text(earlier, json_get(earlier, "refresh_token") ? "refresh_token" : "access_token");
    if (error || !token || !provider_field(job, server, "revocation_url"))
        sign_in_finish(job, NULL, error);
    else
        provider_revoke(job, server, token, on_revoked);
}

static void forget(struct grant_job *job, struct error *error)
{
    if (error) {
        sign_in_finish(job, NULL, error);
        return;
    }
    job->operation = job->record;
    job->record = json_new_object(job->arena);
    grant_job_save_account(job, on_forgotten);
}

void sign_in_disconnect(struct sign_in *sign_in)
{
    sign_in_start(sign_in, forget);
}
