/*
 * Conditions and the insides of {{ }}: paths such as call_parameters.name or args.items[0], literals and lists,
 * == != < <= > >= in, and, or, not, "a if b else c", and filters. They cannot loop, call or fail when evaluated.
 */
#pragma once
#include "base/json.h"

enum { EXPRESSION_MAX_BYTES = 2000, EXPRESSION_MAX_DEPTH = 32 };

struct expression;

/*
 * names is an object of what the text may read. A member that is itself an object limits the next step of the path
 * in the same way; any other member allows every path below it. A misspelt name is thus an error when it is saved.
 */
[[nodiscard]] struct error *expression_compile(struct arena *arena, struct slice text, const json *names,
                                               const struct expression **out);

/* NULL for a missing value. The result may share with context and with the expression. */
const json *expression_evaluate(struct arena *arena, const struct expression *expression, const json *context);

/* Missing, null, false, 0 and empty values are false. A NULL expression is true. */
bool expression_holds(struct arena *arena, const struct expression *expression, const json *context);

/* Notes each path that it reads in paths, as its first two steps ("args.id"): true, or false under a default. */
void expression_list_paths(struct arena *arena, const struct expression *expression, json *paths);

/* Likewise, with none of them needed. Accepts NULL. */
void expression_list_optional_paths(struct arena *arena, const struct expression *expression, json *paths);

/* The names that every template and condition of a conversation may read. The caller may add more. */
json *expression_conversation_names(struct arena *arena);
