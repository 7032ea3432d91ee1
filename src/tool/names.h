/* Names that every provider accepts, made from whatever a document or a server has. The same text always gives the same
 * name. */
#pragma once
#include "base/map.h"
#include "base/text.h"

enum { NAME_MAX_BYTES = 64 };

/* Latin letters, digits, _ and -; the name of an argument may hold dots too. */
bool name_is_legal(const char *name, size_t max_bytes, bool allows_dots);

/* "page[size]" gives page_size, and "найти заказ" nayti_zakaz. One that is too long ends in a digest of the text. */
const char *name_from(struct arena *arena, const char *text, size_t max_bytes);

/* Ends the name with a digest of what sets it apart. */
const char *name_with_digest(struct arena *arena, const char *name, const char *distinction, size_t max_bytes);

/* Makes a name from text that is not yet among the taken, and adds it to them. */
const char *name_claim(struct arena *arena, struct map *taken, const char *text);
