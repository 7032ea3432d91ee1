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

/* Whether ending so would drop a user who waits. A handoff to a form that takes their details settles the request. */
bool operator_is_awaited(const struct turn *turn, const char *end_reason);

/* For a conversation that has gone idle with a person asked for or there. A user who is kept waiting is told, once. */
void operator_note_delay(struct turn *turn);

extern const struct input_kind input_operator_gone; /* login */

/* Forgets the request or the takeover, without an event. */
void operator_clear(struct turn *turn);
