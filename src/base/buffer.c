#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void make_room(struct buffer *buffer, size_t bytes)
{
    size_t needed = buffer->length + bytes + 1;
    if (needed <= buffer->capacity)
        return;
    buffer->capacity = MAX(needed, MAX(buffer->capacity * 2, 32));
    if (!buffer->arena) {
        buffer->data = memory_resize(buffer->data, buffer->capacity);
        return;
    }
    char *data = arena_reserve(buffer->arena, buffer->capacity);
    buffer->data = buffer->length ? memcpy(data, buffer->data, buffer->length) : data;
}

void buffer_add(struct buffer *buffer, struct slice bytes)
{
    if (!bytes.length)
        return;
    make_room(buffer, bytes.length);
    memcpy(buffer->data + buffer->length, bytes.data, bytes.length);
    buffer->length += bytes.length;
    buffer->data[buffer->length] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, slice_of(text));
}

void buffer_add_byte(struct buffer *buffer, char byte)
{
    buffer_add(buffer, (struct slice){&byte, 1});
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments)
{
    char small[4096]; /* glibc counts what does not fit very slowly, and a prompt should fit */
    va_list again;
    va_copy(again, arguments);
    size_t length = vsnprintf(small, sizeof small, format, arguments);
    if (length < sizeof small) {
        buffer_add(buffer, (struct slice){small, length});
    } else {
        make_room(buffer, length);
        buffer->length += vsnprintf(buffer->data + buffer->length, length + 1, format, again);
    }
    va_end(again);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_join(struct buffer *buffer, const char *separator, const char *text)
{
    if (buffer->length)
        buffer_add_text(buffer, separator);
    buffer_add_text(buffer, text);
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->data[length] = '\0';
    }
}

char *buffer_text(const struct buffer *buffer)
{
    static char empty[1];
    return buffer->data ? buffer->data : empty;
}

struct slice buffer_slice(const struct buffer *buffer)
{
    return (struct slice){buffer_text(buffer), buffer->length};
}

void buffer_free(struct buffer *buffer)
{
    if (!buffer->arena)
        free(buffer->data);
    *buffer = (struct buffer){.arena = buffer->arena};
}

void buffer_drop_start(struct buffer *buffer, size_t length)
{
    if (!length)
        return;
    memmove(buffer->data, buffer->data + length, buffer->length - length);
    buffer_truncate(buffer, buffer->length - length);
}
