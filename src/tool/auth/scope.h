/* Sets of words between spaces, as OAuth writes scopes. NULL is the empty set. */
#pragma once
#include "base/json.h"

bool scope_covers(const char *scope, const char *wanted);

/* In the order of first mention; NULL if it is empty. */
const char *scope_union(struct arena *arena, const char *scope, const char *more);
