/* Calls that a model wrote into its text, in the notations that open models are trained on. */
#pragma once
#include "model/api.h"

/* text is what stood between the markers. What cannot be read becomes a call that is refused, so the model is told. */
void text_call_read(struct model_stream *stream, struct slice text);

/* Whether the text is a JSON object that names one of the request's functions. */
bool text_call_is_offered(const struct model_stream *stream, struct slice text);
