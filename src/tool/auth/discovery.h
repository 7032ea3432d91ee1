/* Finds a tool's authorization server as MCP specifies: RFC 9728, then RFC 8414 or OpenID Connect Discovery. */
#pragma once
#include "tool/auth/grants.h"

/*
 * Fills server, for provider_field to read: issuer, authorization_url, token_url, registration_url, revocation_url,
 * client_auth, the resource and the scope that it asks for, and what the authorization server offers: its scopes,
 * sends_issuer, takes_public_clients and takes_metadata_documents. challenge may be NULL. next runs once.
 */
void discovery_start(struct grant_job *job, const json *challenge, json *server, grant_step *next);
