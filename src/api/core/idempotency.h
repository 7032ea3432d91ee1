/* An admin change that carries an Idempotency-Key runs once, and a repeat gets its reply. */
#pragma once
#include "api/core/route.h"

/* Calls the route's handler, unless the request is a repeat. */
void idempotency_handle_once(struct request *request);

/* True if the reply has to be kept first; request_reply is then called again. */
bool idempotency_keep_then_reply(struct request *request, int status, const json *body);
