/* The body of a request, in each of its formats. */
#pragma once
#include "tool/openapi/operation.h"

/* Sets the request's body and its Content-Type, unless the arguments call for none. */
[[nodiscard]] struct error *body_write(struct arena *arena, const struct operation *operation, const json *arguments,
                                       struct web_request *request);

/* As style_write. A member of an object that would go out under another slot's name is left out. */
struct slice slot_write(struct arena *arena, const struct operation *operation, const struct slot *slot,
                        const json *value);
