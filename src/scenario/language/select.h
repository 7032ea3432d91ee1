/* Which state a message or an event leads to from a context. A context that is no longer a state counts as "/". */
#pragma once
#include "scenario/language/program.h"

/* Each of these gives an array of {clazz, distance, score, pattern?, tree?}, best first, or NULL if matching gave up.
 */

/* The best rule of each state, for at most limit states. */
json *select_by_pattern(const struct program *program, struct message *message, const char *context, size_t limit);

/* Also {intent, isExample}. An intent that no state claims here has no clazz. vector is as in intent_scores.h. */
json *select_by_intent(const struct program *program, struct message *message, const char *context, const json *vector);

/* The nearest rule for an event or an intent, as {clazz, distance}, or NULL. */
json *select_by_name(struct arena *arena, const struct program *program, enum rule_kind kind, const char *name,
                     const char *context);

/* For patterns that a script supplies. *out is {pattern, score, tree}, or NULL where none matches. */
[[nodiscard]] struct error *select_among(const struct program *program, struct message *message, const json *patterns,
                                         json **out);
