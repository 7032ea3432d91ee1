/* From the neutral request to one provider's body, and from its calls back to ours. */
#pragma once
#include "model/declaration.h"

/* The renamings live in arena, and as long as the request's tools. */
struct renamings request_write(struct arena *arena, const struct model *model, const struct model_request *request,
                               struct buffer *body);

void request_restore_calls(struct arena *arena, const struct renamings *renamings, struct model_message *reply);

/* Shares nothing but the tools. */
const struct model_request *request_clone(struct arena *arena, const struct model_request *request);

/* Marks a reply's reasoning and extras as this model's, so that later requests give them to no other. */
void request_sign_reasoning(struct arena *arena, const struct model *model, struct model_message *reply);
