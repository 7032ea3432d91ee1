/* Runs one of a server's tools. */
#pragma once
#include "tool/kind.h"

void mcp_call_start(struct tool_call *call);
void mcp_call_cancel(struct tool_call *call);
