/* A session's list of tools: kept between turns, read again when it may have changed, and never long waited for. */
#pragma once
#include "tool/mcp/functions.h"
#include "tool/mcp/session.h"

void mcp_inventory_list(struct tool_listing *listing);

/* No listing may be waiting. */
void mcp_inventory_free(struct mcp_session *session);
