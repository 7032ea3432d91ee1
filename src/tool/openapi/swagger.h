/* Swagger 2.0's ways of saying things, rewritten as OpenAPI 3's. */
#pragma once
#include "base/json.h"

json *swagger_servers(struct arena *arena, const json *root, const json *operation);

/* Takes the operation's resolved parameters, and leaves those that are not its body. *body is NULL without one. */
json *swagger_parameters(struct arena *arena, const json *parameters, const json *consumes, const json **body);
