/* One function of an HTTP tool: how its arguments become a request. */
#pragma once
#include "tool/web_call.h"

struct endpoint;

/* Errors and advice point into config. */
[[nodiscard]] struct error *endpoint_compile(struct compilation *compilation, const struct tool *tool, const char *name,
                                             const json *config, struct error **advice, struct function **out);

[[nodiscard]] struct error *endpoint_prepare(struct tool_call *call);
