/* How an agent opens a conversation. These are members of agent_class. */
#pragma once
#include "conversation/handover/responder.h"

void agent_prepare(struct turn *turn, const struct responder *responder, void (*then)(struct turn *turn));
void agent_greet(struct turn *turn, const struct responder *responder);
