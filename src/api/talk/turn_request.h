/* A request that is one input to a conversation, answered as JSON or, if its body says "stream", as events. */
#pragma once
#include "api/core/route.h"

/* The body is the input's fields, and the path's {conversation} its conversation. */
void turn_request_submit(struct request *request, const struct input_kind *kind);
