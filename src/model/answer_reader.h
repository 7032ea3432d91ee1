/* Reading the body of a model's reply, as events or as one whole, within limits on its size. */
#pragma once
#include "model/api.h"

struct answer_reader {
    struct model_stream stream;
    enum { BODY_UNKNOWN, BODY_EVENTS, BODY_WHOLE } form;
    struct sse_reader events;
    struct buffer whole;
    size_t received_bytes, event_count;
    struct error *error; /* in the stream's arena; nothing more is read after it */
};

/* The stream has its model, redactor, listener and tools. */
void answer_reader_open(struct answer_reader *reader, struct model_stream stream);
void answer_reader_add(struct answer_reader *reader, struct slice bytes);

/* For a body that ended in good order before the answer did: reads what is left, which may complete it. */
const struct error *answer_reader_end(struct answer_reader *reader);

/* Accepts one that is zeroed or closed. */
void answer_reader_close(struct answer_reader *reader);
