/* UTF-8 strings. Results live in the arena and end with a NUL. */
#pragma once
#include "base/arena.h"

#include <stdarg.h>

/* Bytes that may hold NULs and need not end with one. */
struct slice {
    const char *data;
    size_t length;
};

/* NULL gives the empty slice. */
struct slice slice_of(const char *text);
[[gnu::returns_nonnull]] char *slice_copy(struct arena *arena, struct slice slice);
bool slice_equal(struct slice left, struct slice right);
struct slice slice_trim(struct slice slice);
struct slice slice_without_bom(struct slice slice); /* UTF-8's byte order mark */

/* NULL stays NULL. */
char *text_copy(struct arena *arena, const char *text);
[[gnu::format(printf, 2, 3), gnu::returns_nonnull]] char *text_format(struct arena *arena, const char *format, ...);
[[gnu::format(printf, 2, 0), gnu::returns_nonnull]] char *text_vformat(struct arena *arena, const char *format,
                                                                       va_list arguments);

/* NULL equals nothing, and starts and ends with nothing. */
bool text_equal(const char *left, const char *right);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* Whether the word is among those of the list, which are parted by white space. */
bool text_has_word(const char *list, struct slice word);

/* change is tolower or toupper, so only Latin letters change. */
char *text_in_case(struct arena *arena, struct slice text, int (*change)(int));

/* The fewest digits that read back as the same finite value, as a float if is_single. */
char *text_of_real(struct arena *arena, double value, bool is_single);

/* True when the whole text is a decimal integer that fits. */
bool text_to_integer(const char *text, int64_t *out);

bool text_is_utf8(struct slice text);
bool text_has_cyrillic(struct slice text);
size_t text_count_characters(struct slice text);

/* Gives the character at *offset and moves past it. A bad byte, or the end, is -1 and one byte long. */
int32_t text_take_character(struct slice text, size_t *offset);

/* In NFC: Macs and some keyboards send й as и and a mark. Text that is not UTF-8 is returned as it is. */
struct slice text_compose(struct arena *arena, struct slice text);

/* The longest start of text that fits and ends on a whole character. */
struct slice text_shorten(struct slice text, size_t max_bytes);

/* One valid line for a message: shortened, marked if so, with control characters and bad bytes replaced. */
char *text_excerpt(struct arena *arena, struct slice text, size_t max_bytes);

/* Converts from an encoding that iconv knows. False when the name is unknown or the bytes are not in it. */
bool text_decode(struct arena *arena, struct slice bytes, const char *encoding, struct slice *out);

/* Finds, among candidates offered one by one, the one that a mistyped word was meant to be. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is near */
    size_t distance;
};
void suggestion_offer(struct suggestion *suggestion, const char *candidate);
