/* Tokens and their cost, as the log records them. */
#pragma once
#include "conversation/turn.h"
#include "model/model.h"

json *usage_of_reply(struct arena *arena, const struct model_reply *reply);

/* The sum over the model's steps from this event on and its side calls, or NULL if there were none. */
json *usage_of_turn(struct turn *turn, size_t first_event);
