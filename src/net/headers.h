/* HTTP header fields, for both directions. */
#pragma once
#include "base/error.h"

struct header {
    const char *name, *value;
};

/* A zeroed one is empty. Names and values are borrowed. */
struct headers {
    LIST(struct header) list;
};

void headers_add(struct arena *arena, struct headers *headers, const char *name, const char *value);

/* Replaces a field of that name, in any letter case. */
void headers_set(struct arena *arena, struct headers *headers, const char *name, const char *value);
const char *headers_get(const struct headers *headers, const char *name);

/* Shares nothing, not even strings. */
struct headers headers_copy(struct arena *arena, const struct headers *headers);

/* Refuses a name that is no token, or that the HTTP client must set itself. */
[[nodiscard]] struct error *header_check_name(struct arena *arena, const char *name);

/* Refuses line breaks and other control characters. The message does not repeat the value. */
[[nodiscard]] struct error *header_check_value(struct arena *arena, struct slice value);

/* "text/html" of "Text/HTML; charset=utf-8". NULL gives "". */
char *header_media_type(struct arena *arena, const char *content_type);

/* A parameter such as charset, without its quotes, or NULL. */
char *header_parameter(struct arena *arena, const char *value, const char *name);
