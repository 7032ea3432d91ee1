/* Whom a conversation is with, and over what: set at its start, and changed only here. */
#pragma once
#include "conversation/turn.h"

void start_set_call_parameters(struct turn *turn, const json *parameters);

/* For a chat that goes on as a call. */
void start_set_channel(struct turn *turn, const json *channel);

/* identity is {customer_id, groups?}, and is copied. A conversation never passes to another customer. */
[[nodiscard]] struct error *start_identify(struct turn *turn, const json *identity);

/* For a messenger's user who has shown that the number is their own. */
void start_set_phone_number(struct turn *turn, const char *number);
