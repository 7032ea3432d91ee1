/* An agent's part in a draft: the request that the first step of its turn would send. */
#pragma once
#include "conversation/draft.h"
#include "conversation/handover/responder.h"

void agent_draft(struct turn *turn, const struct responder *responder, struct draft *draft);
