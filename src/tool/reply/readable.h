/* The body of an HTTP reply as text that a model can read. */
#pragma once
#include "base/error.h"

/* UTF-8, from the charset that the header or the document names. A web page is given as its words alone. */
[[nodiscard]] struct error *reply_make_readable(struct arena *arena, const char *content_type, struct slice body,
                                                struct slice *out);
