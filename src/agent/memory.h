/*
 * What an agent is told of a returning customer. It is read from their earlier conversations for each turn and never
 * copied, so whatever is erased is forgotten.
 */
#pragma once
#include "agent/agent.h"

/* How many conversations the agent's "memory" asks for. */
size_t memory_depth(const json *config);

/* Lets later conversations find this one by its number, if that is trusted. */
void memory_note_caller(struct turn *turn, const struct agent *agent);

/* Sets *text, for the prompt or to NULL, and then opens the toolset: at once where there is nothing to read. */
void memory_recall_and_open(struct turn *turn, const struct agent *agent, const char **text, struct toolset *toolset);
