/* Dates and numbers as a language writes them, by ICU, which is loaded on first use. Safe on any thread. */
#pragma once
#include "base/error.h"

#include <time.h>

/* Must have succeeded before the others are called. They give NULL for what ICU refuses. */
[[nodiscard]] struct error *localise_prepare(struct arena *arena);

enum localised_parts { LOCALISED_DATE = 1, LOCALISED_TIME = 2 };

/* pattern is NULL, or one of Unicode's such as "d MMMM", which then decides the parts. */
const char *localise_moment(struct arena *arena, const char *language, struct tm local, unsigned parts,
                            const char *pattern);

/* digits is a JSON number, and skeleton one of ICU's number skeletons. */
const char *localise_number(struct arena *arena, const char *language, struct slice digits, const char *skeleton);
