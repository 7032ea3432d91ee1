/* What the engine gives to the scripts' side. Private to this folder. */
#pragma once
#include "scenario/language/program.h"

/* natives.c: what it asks of C. */
[[nodiscard]] struct error *native_call(struct arena *arena, const struct program *program, const char *name,
                                        const json *arguments, json **out);

/* builtins.c: the source of one of our own modules, or of Underscore or Moment. NULL for another name. */
const char *builtin_source(const char *name);
