/* What one provider's API implements. A file NAME_api.c here defines NAME_api. */
#pragma once
#include "model/model.h"
#include "net/sse.h"

/* A reply, while it arrives. */
struct model_stream {
    struct arena *arena;   /* the reply's */
    struct arena *scratch; /* freed after each event */
    const struct model *model;
    struct model_reply reply;
    struct buffer text;
    bool is_complete; /* the provider has said that it finished */
    void *state;      /* the API's own, in arena */
    const struct model_listener *listener;
};

/* Gives text to the user at once. */
void model_stream_add_text(struct model_stream *stream, struct slice text);

struct model_api {
    const char *name;
    const char *path; /* below base_url */

    /* Adds the headers that carry the key. */
    void (*authorize)(struct arena *arena, const char *api_key, struct headers *headers);
    json *(*declare)(struct arena *arena, const struct signature *tool);
    json *(*render)(struct arena *arena, const struct model *model, const struct model_request *request);

    /* A server that ignores the request to stream sends its whole reply as one event. */
    struct error *(*read_event)(struct model_stream *stream, const struct sse_event *event);
    /* Puts what it has gathered into stream->reply. */
    void (*finish)(struct model_stream *stream);
};

/* The tool's JSON for this model's API. */
struct slice model_declaration(const struct model *model, struct signature *tool);

/* The provider's own words in the body of an error, or NULL. */
const char *model_error_text(const json *body);
