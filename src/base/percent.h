/* Percent-encoding, as in RFC 3986. */
#pragma once
#include "base/buffer.h"

/* Encodes all but letters, digits and -._~ */
void percent_encode(struct buffer *buffer, struct slice text);

/* In a query or a form, plus_is_space. */
char *percent_decode(struct arena *arena, struct slice text, bool plus_is_space);
