/* An agent's look-up of who is calling, whose flat fields become call parameters. */
#pragma once
#include "conversation/functions/function_ref.h"
#include "conversation/turn.h"

enum { BEFORE_START_MS = 2000 };

[[nodiscard]] struct error *before_start_compile(struct compilation *compilation, const char *text,
                                                 const struct tool_list *own_tools, struct function_ref *out);

/* on_done runs once, later: with the answer, on any failure, or when the time is up. */
void before_start_run(struct turn *turn, const struct function_ref *ref, void (*on_done)(void *user), void *user);
