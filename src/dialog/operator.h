/* People who take a conversation over. An agent goes on answering until one does, and is silent until they leave. */
#pragma once
#include "dialog/turn.h"

/* Does nothing if one has been asked for already, or is talking. reason may be NULL. */
void operator_request(struct turn *turn, const char *reason);

/* A listener cannot answer, so it needs a person, who will hand back to the responder that is named. */
void operator_request_for_listener(struct turn *turn, const char *returns_to);

bool operator_is_talking(const struct turn *turn);

/* Forgets the request or the takeover, without an event. */
void operator_clear(struct turn *turn);
