/* An operation's parameters and body as one flat object of arguments. */
#pragma once
#include "tool/openapi/operation.h"

/* Names the argument of each slot, adds the body's slots, and gives the schema of the arguments. */
[[nodiscard]] struct error *layout_arguments(struct draft *draft, const json **out);
