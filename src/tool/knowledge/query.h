/* One search, as a function's call: wait for an edition, embed the query, then search on a worker. */
#pragma once
#include "tool/kind.h"

void query_start(struct tool_call *call);
void query_cancel(struct tool_call *call);
