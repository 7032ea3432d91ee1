#include "base/text.h"

#include "base/buffer.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <utf8proc.h>

struct slice slice_of(const char *text)
{
    return text ? (struct slice){text, strlen(text)} : (struct slice){"", 0};
}

char *slice_copy(struct arena *arena, struct slice slice)
{
    char *copy = arena_reserve(arena, slice.length + 1);
    if (slice.length)
        memcpy(copy, slice.data, slice.length);
    copy[slice.length] = '\0';
    return copy;
}

bool slice_equal(struct slice left, struct slice right)
{
    return left.length == right.length && (!left.length || memcmp(left.data, right.data, left.length) == 0);
}

struct slice slice_trim(struct slice slice)
{
    while (slice.length && isspace((unsigned char)slice.data[slice.length - 1]))
        slice.length--;
    while (slice.length && isspace((unsigned char)*slice.data))
        slice = (struct slice){slice.data + 1, slice.length - 1};
    return slice;
}

struct slice slice_without_bom(struct slice slice)
{
    bool has_mark = slice.length >= 3 && memcmp(slice.data, "\uFEFF", 3) == 0;
    return has_mark ? (struct slice){slice.data + 3, slice.length - 3} : slice;
}

char *text_copy(struct arena *arena, const char *text)
{
    return text ? slice_copy(arena, slice_of(text)) : NULL;
}

char *text_vformat(struct arena *arena, const char *format, va_list arguments)
{
    struct buffer text = {.arena = arena};
    buffer_vformat(&text, format, arguments);
    return buffer_text(&text);
}

char *text_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

bool text_equal(const char *left, const char *right)
{
    return left && right && strcmp(left, right) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    return text && strlen(text) >= strlen(suffix) && strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

bool text_has_word(const char *list, struct slice word)
{
    const char *end = list ? list + strlen(list) : NULL;
    for (const char *at = list; at && word.length && (at = memmem(at, end - at, word.data, word.length)); at++)
        if ((at == list || isspace((unsigned char)at[-1])) &&
            (!at[word.length] || isspace((unsigned char)at[word.length])))
            return true;
    return false;
}

char *text_in_case(struct arena *arena, struct slice text, int (*change)(int))
{
    char *copy = slice_copy(arena, text);
    for (char *byte = copy; *byte; byte++)
        *byte = (char)change((unsigned char)*byte);
    return copy;
}

char *text_of_real(struct arena *arena, double value, bool is_single)
{
    char text[32];
    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    return text_copy(arena, text);
}

bool text_to_integer(const char *text, int64_t *out)
{
    if (!text || !isdigit((unsigned char)text[*text == '-']))
        return false;
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return !*end && !errno;
}

int32_t text_take_character(struct slice text, size_t *offset)
{
    int32_t character = -1;
    ssize_t bytes = *offset < text.length ? utf8proc_iterate((const uint8_t *)text.data + *offset,
                                                             (ssize_t)(text.length - *offset), &character)
                                          : 0;
    *offset += MAX(bytes, 1);
    return character;
}

bool text_is_utf8(struct slice text)
{
    for (size_t offset = 0; offset < text.length;)
        if ((unsigned char)text.data[offset] < 0x80)
            offset++;
        else if (text_take_character(text, &offset) < 0)
            return false;
    return true;
}

struct slice text_compose(struct arena *arena, struct slice text)
{
    uint8_t *composed;
    ssize_t length =
        utf8proc_map((const uint8_t *)text.data, (ssize_t)text.length, &composed, UTF8PROC_COMPOSE | UTF8PROC_STABLE);
    if (length < 0)
        return text;
    arena_on_free(arena, free, composed);
    return (struct slice){(const char *)composed, length};
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

bool text_has_cyrillic(struct slice text)
{
    return memchr(text.data, 0xd0, text.length) || memchr(text.data, 0xd1, text.length);
}

size_t text_count_characters(struct slice text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += !continues_character(text.data[i]);
    return count;
}

struct slice text_shorten(struct slice text, size_t max_bytes)
{
    if (text.length <= max_bytes)
        return text;
    while (max_bytes && continues_character(text.data[max_bytes]))
        max_bytes--;
    return (struct slice){text.data, max_bytes};
}

char *text_excerpt(struct arena *arena, struct slice text, size_t max_bytes)
{
    text = slice_trim(text);
    struct slice start = text_shorten(text, max_bytes);
    struct buffer excerpt = {.arena = arena};
    for (size_t offset = 0; offset < start.length;) {
        size_t at = offset;
        if (text_take_character(start, &offset) < 0)
            buffer_add_text(&excerpt, "\uFFFD");
        else if (iscntrl((unsigned char)start.data[at]))
            buffer_add_byte(&excerpt, ' ');
        else
            buffer_add(&excerpt, (struct slice){start.data + at, offset - at});
    }
    if (start.length < text.length)
        buffer_add_text(&excerpt, "…");
    return buffer_text(&excerpt);
}

bool text_decode(struct arena *arena, struct slice bytes, const char *encoding, struct slice *out)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = bytes.length * 4;
    char *text = arena_reserve(arena, room + 1), *end = text, *input = (char *)bytes.data;
    bool decoded = iconv(converter, &input, &bytes.length, &end, &room) != (size_t)-1;
    iconv_close(converter);
    *end = '\0';
    *out = (struct slice){text, end - text};
    return decoded;
}

enum { LONGEST_COMPARED_WORD = 64 };

static size_t edit_distance(struct slice left, struct slice right)
{
    size_t row[LONGEST_COMPARED_WORD + 1];
    for (size_t j = 0; j <= right.length; j++)
        row[j] = j;
    for (size_t i = 0; i < left.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < right.length; j++) {
            bool differs = tolower((unsigned char)left.data[i]) != tolower((unsigned char)right.data[j]);
            size_t replaced = diagonal + differs, added = MIN(row[j], row[j + 1]) + 1;
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, added);
        }
    }
    return row[right.length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    struct slice typed = slice_of(suggestion->typed), offered = slice_of(candidate);
    if (typed.length > LONGEST_COMPARED_WORD || offered.length > LONGEST_COMPARED_WORD)
        return;
    size_t distance = edit_distance(typed, offered);
    if (distance <= 1 + typed.length / 4 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
