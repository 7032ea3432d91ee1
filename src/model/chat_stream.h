/* Reading the streams of Chat Completions, as OpenAI and the many servers that imitate it really send them. */
#pragma once
#include "model/api.h"

struct chat_stream {
    LIST(struct partial_call) calls;
    const char *reasoning_field;
    struct buffer reasoning;
    LIST(struct partial_detail) details; /* OpenRouter's */
    const char *state_id;                /* GigaChat's */
    bool has_deltas;
};

struct error *chat_stream_read(struct model_stream *stream, const json *chunk);
void chat_stream_finish(struct model_stream *stream);
