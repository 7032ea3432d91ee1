/* Writing a schema's references out, within a bound on how much that may multiply it. */
#pragma once
#include "base/json.h"

/*
 * A copy in which each "$ref" holds the schema that it named, or only that schema's type where it is recursive or too
 * deep. Unless is_deep, only the root and what it combines are changed.
 */
const json *inline_references(struct arena *arena, const json *root, bool is_deep);
