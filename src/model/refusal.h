/* What a provider's refusal means, whichever of their many shapes it comes in. */
#pragma once
#include "model/api.h"

/* body is that of a reply with this status. Notes in the stream whether the context overflowed or a retry is useless.
 */
struct error *refusal_explain(struct arena *arena, struct model_stream *stream, int status, struct slice body);
