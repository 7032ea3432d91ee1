/* A function's parameters, in the part of JSON Schema that a provider takes. Arguments are still checked against the
 * whole. */
#pragma once
#include "base/json.h"
#include "model/preset.h"

/* A rule that the dialect cannot state goes into the description. The result shares with parameters. */
json *lower_parameters(struct arena *arena, const json *parameters, enum schema_dialect dialect);
