/* body_format: multipart. */
#pragma once
#include "tool/web_call.h"

/* A part for each member, or for each item of a list. An attachment goes as a file, and any other object as JSON. */
void multipart_write(struct arena *arena, const json *fields, struct web_request *request);
