/* The regular expressions of patterns. Unlike a search, a pattern needs every place where a match could end. */
#pragma once
#include "base/error.h"

struct span_regex;

[[nodiscard]] struct error *span_regex_compile(struct arena *arena, const char *text, bool ignores_case,
                                               const struct span_regex **out);

struct span_search;

/* For one thread. It lives in arena. */
struct span_search *span_search_new(struct arena *arena);

/* Visits the length of each match at the start of text, perhaps several times. Gives a bound of the steps that
 * it took, or 0 if the effort ran out. */
size_t span_search_run(struct span_search *search, const struct span_regex *regex, struct slice text,
                       void (*visit)(void *user, size_t length), void *user);
