/* How this server introduces itself to an authorization server. */
#pragma once
#include "tool/auth/grants.h"

#define CLIENT_CALLBACK_PATH "/oauth/callback"
#define CLIENT_METADATA_PATH "/client-metadata.json"

const char *client_callback_url(struct arena *arena, const char *public_url);

/* The client ID metadata document, to be served at CLIENT_METADATA_PATH. */
json *client_metadata_document(struct arena *arena, const char *public_url);

/*
 * Unless the owner gave a client_id, sets one in server: the address of the metadata document, or else one from dynamic
 * registration (RFC 7591), with its secret. next runs once.
 */
void client_identify(struct grant_job *job, json *server, const char *scope, grant_step *next);
