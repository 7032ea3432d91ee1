/* A conversation's events as server-sent events. */
#pragma once
#include "api/core/route.h"

void event_stream_begin(struct request *request);

/* Leaves out what the request's sender may not see. */
void event_stream_send(struct request *request, const struct event *event);

/* Follows the conversation in the path until it ends or the client leaves. */
void event_stream_follow(struct request *request, int64_t after_seq);
