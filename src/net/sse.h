/* Server-sent events, as the HTML standard defines them. */
#pragma once
#include "base/buffer.h"

struct sse_event {
    const char *name; /* "message" unless the stream names it */
    const char *id;   /* the last one seen, or "" */
    struct slice data;
};

/* Zero it and set the first three fields. */
struct sse_reader {
    size_t max_event_bytes;
    bool (*on_event)(void *user, const struct sse_event *event); /* false stops the reading */
    void *user;

    int64_t retry_ms; /* the stream's last "retry" field, or 0 */
    struct buffer line, name, id, data;
    bool has_data, after_carriage_return, past_first_line;
};

enum sse_status { SSE_MORE, SSE_STOPPED, SSE_TOO_LARGE };

/* The bytes may break anywhere. */
enum sse_status sse_read(struct sse_reader *reader, struct slice bytes);

/* Gives the last event of a stream that ended without a blank line. */
enum sse_status sse_finish(struct sse_reader *reader);

void sse_reader_free(struct sse_reader *reader);

/* data is one line. An id of 0 is left out, and so is a NULL name. */
void sse_write(struct buffer *buffer, int64_t id, const char *name, struct slice data);
