/* Conditions that open something, which a backend's way of spelling "no" or "nothing" must not satisfy. */
#pragma once
#include "base/template/expression.h"

/*
 * As expression_holds, but text such as "false" or "0" is false wherever it stands, and two values that are both
 * missing or empty are not equal unless one is written out.
 */
bool proof_holds(struct arena *arena, const struct expression *condition, const json *context);
