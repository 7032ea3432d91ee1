/* An agent's routes to other agents and to scenarios. Each is a built-in, transfer_to_NAME. */
#pragma once
#include "conversation/functions/builtin.h"

/* config is the agent's. Sets from->listener if a route leads to one. Errors point into config. */
[[nodiscard]] struct error *handoffs_compile(struct compilation *compilation, const json *config, const json *names,
                                             struct responder *from, struct builtins *builtins);

/* [{to, when, function, status: "on" or "off", reason?}] for a user in these groups, which may be NULL. */
json *handoffs_describe(struct arena *arena, const struct catalog *catalog, const struct builtins *builtins,
                        const json *groups);
