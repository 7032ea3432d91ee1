/* Reasoning, calls and control tokens that a server with no parser for them leaves in an answer's text. */
#pragma once
#include "model/model.h"

struct markup {
    struct buffer pending;     /* text that is not yet known to be for the user */
    size_t scanned;            /* of pending: no marker begins before this */
    const struct marker *open; /* whose end is awaited */
    enum {
        THOUGHT_UNSEEN,
        THOUGHT_PRESUMED, /* this model is known to think with no opening tag, so its text waits for the closing one */
        THOUGHT_SEEN,
    } thought;
    LIST(struct model_tool_call) calls;
};

struct model_stream;

/* The user gets at once all of it that cannot be markup. */
void markup_read(struct model_stream *stream, struct slice text);

/* For a whole answer, once the API has finished it: gives out what was held, and adds the calls that were text. */
void markup_finish(struct model_stream *stream);
