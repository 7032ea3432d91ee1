/* What templates, conditions and bind may read of a conversation. */
#pragma once
#include "dialog/settings.h"
#include "store/conversations.h"
#include "tool/tool.h"

/* Only row's id and customer_id are read. state may be NULL. The result borrows from all three. */
struct caller context_caller(struct arena *arena, const struct settings *settings, const struct conversation_row *row,
                             const json *state);
