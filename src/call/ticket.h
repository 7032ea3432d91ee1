/* How the SIP process gets at one conversation's audio without holding a key. */
#pragma once
#include "tool/tool.h"

/* A path that opens the conversation's audio socket as a phone line, for ten minutes. */
const char *voice_line_path(struct arena *arena, const struct tool_runtime *runtime, const char *conversation_id);

/* The conversation of such a path's last segment, or NULL. */
const char *voice_read_ticket(struct arena *arena, const struct tool_runtime *runtime, const char *ticket);
