/* What a provider's refusal means, whichever of their many shapes it comes in. Each notes that in the stream. */
#pragma once
#include "model/api.h"

/* body is that of a reply with this status. */
struct error *refusal_explain(struct arena *arena, struct model_stream *stream, int status, struct slice body);

/* For a stream that came to its end: NULL, unless what it holds is no answer. */
struct error *refusal_of_answer(struct model_stream *stream, bool may_be_empty);
