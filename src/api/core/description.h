/* Our own OpenAPI document, made from the route tables and the resources' schemas. */
#pragma once
#include "api/core/route.h"

json *description_build(struct arena *arena, const struct api *api, const struct shapes *shapes);
