/* From the neutral request to one provider's body, and from its calls back to ours. */
#pragma once
#include "model/declaration.h"

/* The functions whose names or keys differ as declared. It is usually empty. */
struct renamings {
    LIST(const struct declaration *) list;
};

/* The renamings live in arena, and as long as the request's tools. */
struct renamings request_write(struct arena *arena, const struct model *model, const struct model_request *request,
                               struct buffer *body);

void request_restore_calls(struct arena *arena, const struct renamings *renamings, struct model_message *reply);

/* Shares nothing but the tools. */
const struct model_request *request_clone(struct arena *arena, const struct model_request *request);
