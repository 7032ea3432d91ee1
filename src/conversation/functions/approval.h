/* A call that waits for the user's yes. It lives in the conversation's state, so it survives a restart. */
#pragma once
#include "conversation/turn.h"

/* call is {id, name, arguments}, as the model made it. */
void approval_request(struct turn *turn, const json *call, const char *question);

/* Logs the decision. Returns the call that was waiting, or NULL if none was. */
const json *approval_resolve(struct turn *turn, bool approved);

/* True only for a message that is nothing but agreement, in English or Russian. */
bool approval_is_plain_yes(const char *text);
