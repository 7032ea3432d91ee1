#include "net/sse.h"

#include <string.h>

static enum sse_status dispatch(struct sse_reader *reader)
{
    struct sse_event event = {.name = reader->name.length ? buffer_text(&reader->name) : "message",
                              .id = buffer_text(&reader->id),
                              .data = buffer_slice(&reader->data)};
    bool goes_on = !reader->has_data || reader->on_event(reader->user, &event);
    buffer_truncate(&reader->name, 0);
    buffer_truncate(&reader->data, 0);
    reader->has_data = false;
    return goes_on ? SSE_MORE : SSE_STOPPED;
}

static void replace(struct buffer *buffer, struct slice value)
{
    buffer_truncate(buffer, 0);
    buffer_add(buffer, value);
}

static enum sse_status read_line(struct sse_reader *reader, struct slice line)
{
    if (!reader->past_first_line)
        line = slice_without_bom(line);
    reader->past_first_line = true;
    if (!line.length)
        return dispatch(reader);

    const char *colon = memchr(line.data, ':', line.length), *end = line.data + line.length;
    struct slice field = {line.data, (colon ? colon : end) - line.data};
    const char *start = colon ? colon + 1 + (colon + 1 < end && colon[1] == ' ') : end;
    struct slice value = {start, end - start};
    if (slice_equal(field, slice_of("data"))) {
        if (reader->has_data)
            buffer_add_byte(&reader->data, '\n');
        buffer_add(&reader->data, value);
        reader->has_data = true;
    } else if (slice_equal(field, slice_of("event"))) {
        replace(&reader->name, value);
    } else if (slice_equal(field, slice_of("id"))) {
        replace(&reader->id, value);
    } else if (slice_equal(field, slice_of("retry"))) {
        struct buffer digits = {0};
        buffer_add(&digits, value);
        text_to_integer(buffer_text(&digits), &reader->retry_ms);
        buffer_free(&digits);
    }
    return SSE_MORE;
}

static enum sse_status end_line(struct sse_reader *reader, struct slice last_part)
{
    if (!reader->line.length)
        return read_line(reader, last_part);
    buffer_add(&reader->line, last_part);
    enum sse_status status = read_line(reader, buffer_slice(&reader->line));
    buffer_truncate(&reader->line, 0);
    return status;
}

static const char *find_byte(const char *start, const char *end, char byte)
{
    const char *found = memchr(start, byte, end - start);
    return found ? found : end;
}

enum sse_status sse_read(struct sse_reader *reader, struct slice bytes)
{
    enum sse_status status = SSE_MORE;
    for (const char *next = bytes.data, *end = next + bytes.length; next < end && status == SSE_MORE;) {
        bool completes_break = reader->after_carriage_return && *next == '\n';
        reader->after_carriage_return = false;
        if (completes_break) {
            next++;
            continue;
        }
        const char *stop = find_byte(next, find_byte(next, end, '\n'), '\r');
        struct slice part = {next, stop - next};
        if (reader->line.length + reader->data.length + part.length > reader->max_event_bytes)
            return SSE_TOO_LARGE;
        if (stop == end) {
            buffer_add(&reader->line, part);
            break;
        }
        reader->after_carriage_return = *stop == '\r';
        status = end_line(reader, part);
        next = stop + 1;
    }
    return status;
}

enum sse_status sse_finish(struct sse_reader *reader)
{
    enum sse_status status = end_line(reader, slice_of(""));
    return status == SSE_MORE ? dispatch(reader) : status;
}

void sse_reader_free(struct sse_reader *reader)
{
    buffer_free(&reader->line);
    buffer_free(&reader->name);
    buffer_free(&reader->id);
    buffer_free(&reader->data);
    reader->has_data = reader->after_carriage_return = reader->past_first_line = false;
}

void sse_write(struct buffer *buffer, int64_t id, const char *name, struct slice data)
{
    if (id)
        buffer_format(buffer, "id: %lld\n", (long long)id);
    if (name) {
        buffer_add_text(buffer, "event: ");
        buffer_add_text(buffer, name);
        buffer_add_byte(buffer, '\n');
    }
    buffer_add_text(buffer, "data: ");
    buffer_add(buffer, data);
    buffer_add_text(buffer, "\n\n");
}
