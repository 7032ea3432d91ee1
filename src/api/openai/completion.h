/* One turn's events, told as a reply of OpenAI's Chat Completions. */
#pragma once
#include "api/core/route.h"

/* Zero it and set the request. */
struct completion {
    struct request *request;
    const char *id;
    int64_t created;
    struct buffer text;
    bool is_streaming, is_in_message, has_asked_model;
    int64_t input_tokens, output_tokens;
};

/* Takes text, whole messages and usage; streams them if the request asked for that. */
void completion_add_event(struct completion *completion, const struct event *event);
void completion_add_paragraph(struct completion *completion, const char *text);

/* Ends the request. error may be NULL. */
void completion_finish(struct completion *completion, const struct error *error);
