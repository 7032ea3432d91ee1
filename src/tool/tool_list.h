/* The tools that an agent or a scenario names. */
#pragma once
#include "tool/toolset.h"

/* names may be NULL. Two functions of one name are an error. Errors point into names. */
[[nodiscard]] struct error *tool_list_compile(struct compilation *compilation, const json *names,
                                              struct tool_list *tools);
