/* People who take a conversation over. An agent goes on answering until one does, and is silent until they leave. */
#pragma once
#include "conversation/turn.h"

/* Does nothing if one has been asked for already, or is talking. reason may be NULL. */
void operator_request(struct turn *turn, const char *reason);

/* For each switch. A listener cannot answer, so it needs a person, who will hand back to the last one that spoke. */
void operator_follow_switch(struct turn *turn, const char *from, bool is_to_listener);

/* Does nothing if one is talking. name is shown to the customer, and login only to staff; either may be NULL. */
void operator_join(struct turn *turn, const char *name, const char *login);

/* Hands back to the named agent, or by default to the last that spoke. It also withdraws a request. */
[[nodiscard]] struct error *operator_release(struct turn *turn, const char *name);

bool operator_is_talking(const struct turn *turn);

/* Forgets the request or the takeover, without an event. */
void operator_clear(struct turn *turn);
