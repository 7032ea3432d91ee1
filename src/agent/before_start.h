/* An agent's look-up of who is calling, whose flat fields become call parameters. */
#pragma once
#include "conversation/functions/function_ref.h"
#include "conversation/turn.h"

enum { BEFORE_START_MS = 2000 };

struct look_ups {
    LIST(struct function_ref) list;
};

/* config is a function's name, a list of them, or NULL. */
[[nodiscard]] struct error *before_start_compile(struct compilation *compilation, const json *config,
                                                 const struct tool_list *own_tools, struct look_ups *out);

/* They run side by side. on_done runs once, later: when each has answered or failed, or when the time is up. */
void before_start_run(struct turn *turn, const struct look_ups *look_ups, void (*on_done)(void *user), void *user);
