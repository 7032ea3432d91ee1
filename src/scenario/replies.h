/* From JAICP's replies to what a conversation has: messages with buttons, a request for a person, and its end. */
#pragma once
#include "conversation/turn.h"
#include "scenario/scenario.h"

/* replies must live as long as the turn. */
void replies_deliver(struct turn *turn, const struct scenario *scenario, const json *replies);
