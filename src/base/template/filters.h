/* The filters of expressions, such as | date and | money("RUB"). Private to expression.c, which has default itself. */
#pragma once
#include "base/json.h"

struct filter;

[[nodiscard]] struct error *filter_find(struct arena *arena, const char *name, const struct filter **out);

/* For an argument that is written out. */
[[nodiscard]] struct error *filter_check_argument(struct arena *arena, const struct filter *filter,
                                                  const json *argument);

/* argument may be NULL. Reads the context's language, timezone and channel. What it cannot format stays as it is. */
const json *filter_apply(struct arena *arena, const struct filter *filter, const json *value, const json *argument,
                         const json *context);
