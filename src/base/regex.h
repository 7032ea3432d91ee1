/* Regular expressions in the JavaScript dialect that JSON Schema uses, with a bound on the effort of each search. */
#pragma once
#include "base/error.h"

struct regex;

/* *out lives in arena. */
[[nodiscard]] struct error *regex_compile(struct arena *arena, struct slice pattern, const struct regex **out);

enum regex_result { REGEX_NO_MATCH, REGEX_MATCH, REGEX_TOO_HARD };

/* Unanchored. Safe from any thread. */
enum regex_result regex_search(const struct regex *regex, struct slice text);
