/* Rate limits by address, in a fixed amount of memory however many addresses come. */
#pragma once
#include "net/gate.h"

struct rate_limits;

struct rate_limits *rate_limits_new(struct arena *arena);

/* Counts one use of the named limit. Returns 0, or how long to wait when a minute's worth is used up. */
int64_t rate_limits_take(struct rate_limits *limits, const char *name, const struct address *address,
                         int64_t per_minute, int64_t now_ms);
