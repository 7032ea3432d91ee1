/* Opens the connections that a call will need, so that its first turn does not wait for their handshakes. */
#pragma once
#include "conversation/handover/responder.h"
#include "net/fetch.h"

/* Accepts a NULL responder. */
void warming_start(struct fetcher *fetcher, const struct responder *responder);
