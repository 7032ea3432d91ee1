/* A tool's workers. Each runs one query at a time, so that a slow or fatal query touches no other. */
#pragma once
#include "tool/kind.h"

struct pool;

/* Starts nothing. It lives in arena, which must be freed on the loop. */
struct pool *pool_new(struct arena *arena, const json *job, int database, size_t max_workers);

/* A tool_kind's start and cancel, for a tool whose state is a pool. */
void pool_start_call(struct tool_call *call);
void pool_cancel_call(struct tool_call *call);
