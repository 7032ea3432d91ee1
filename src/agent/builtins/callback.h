/* The built-in schedule_callback. A conversation has at most one callback, which outlives its end. */
#pragma once
#include "conversation/functions/builtin.h"

[[nodiscard]] struct error *callback_prepare(struct compilation *compilation, struct builtin_definition *definition);

[[nodiscard]] struct error *callback_schedule(struct builtin_scope *scope, const struct builtin *builtin,
                                              const json *arguments, json *result);
