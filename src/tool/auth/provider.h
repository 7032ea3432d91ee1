/* Requests to an authorization server. Each runs next once. */
#pragma once
#include "tool/auth/grants.h"

enum { PROVIDER_TIMEOUT_MS = 20000, PROVIDER_MAX_REPLY_BYTES = 256 * 1024 };

/* Zero it in the job's arena, and set the fields above the line. */
struct provider_call {
    struct grant_job *job;
    const char *url;
    const char *content_type; /* makes it a POST */
    struct slice body;
    struct headers headers;
    bool wants_no_body;

    int status;
    struct slice text;
    json *reply; /* NULL unless it is a JSON object */
    const char *challenge;
};

/* Any status is a success here. An address on an origin that the owner did not name is untrusted. */
void provider_send(struct provider_call *call, grant_step *next);

/* "WHAT: HTTP 400: invalid_scope: …", without secrets. */
struct error *provider_refusal(const struct provider_call *call, const char *what);

/* A field of the server: as the owner set it, or else as it was discovered or registered. */
const char *provider_field(const struct grant_job *job, const json *server, const char *name);

/* Refuses a discovered server, if the tool has a secret that was not entered for it. */
[[nodiscard]] struct error *provider_check_trust(const struct grant_job *job, const json *server);

/*
 * Asks the token endpoint with these fields, and puts the tokens and the server into the record, unsaved. The error is
 * ERROR_AUTH_REQUIRED where a refresh token is refused; one that is dead for good is also taken out of the record.
 */
void provider_request_token(struct grant_job *job, const json *server, json *fields, grant_step *next);

/* RFC 7009, at the server's revocation_url. */
void provider_revoke(struct grant_job *job, const json *server, const char *token, grant_step *next);
