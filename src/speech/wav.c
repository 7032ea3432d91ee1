#include "speech/wav.h"

#include <math.h>
#include <string.h>

enum { RIFF_BYTES = 12, CHUNK_HEAD_BYTES = 8, FORMAT_BYTES = 16, EXTENDED_FORMAT_BYTES = 26 };
enum { ENCODING_INTEGER = 1, ENCODING_FLOAT = 3, ENCODING_EXTENDED = 0xFFFE };

static void add_number(struct buffer *buffer, size_t value, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        buffer_add_byte(buffer, (char)(value >> 8 * i));
}

static size_t number_at(const char *data, size_t bytes)
{
    size_t value = 0;
    for (size_t i = 0; i < bytes; i++)
        value |= (size_t)(unsigned char)data[i] << 8 * i;
    return value;
}

void wav_add_header(struct buffer *buffer, unsigned sample_rate, unsigned channels, size_t data_bytes)
{
    size_t frame_bytes = (size_t)channels * SAMPLE_BYTES;
    buffer_add_text(buffer, "RIFF");
    add_number(buffer, WAV_HEADER_BYTES - CHUNK_HEAD_BYTES + data_bytes, 4);
    buffer_add_text(buffer, "WAVEfmt ");
    add_number(buffer, FORMAT_BYTES, 4);
    add_number(buffer, ENCODING_INTEGER, 2);
    add_number(buffer, channels, 2);
    add_number(buffer, sample_rate, 4);
    add_number(buffer, sample_rate * frame_bytes, 4);
    add_number(buffer, frame_bytes, 2);
    add_number(buffer, 16, 2);
    buffer_add_text(buffer, "data");
    add_number(buffer, data_bytes, 4);
}

static struct error *read_format(struct arena *arena, const char *chunk, size_t size, struct wav_format *out)
{
    if (size < FORMAT_BYTES)
        return error_new(arena, ERROR_BAD_REPLY, "the WAV header is damaged");
    size_t encoding = number_at(chunk, 2), bits = number_at(chunk + 14, 2);
    if (encoding == ENCODING_EXTENDED && size >= EXTENDED_FORMAT_BYTES)
        encoding = number_at(chunk + 24, 2);
    out->channels = number_at(chunk + 2, 2);
    out->sample_rate = number_at(chunk + 4, 4);
    out->is_float = encoding == ENCODING_FLOAT && bits == 32;
    if (!out->is_float && (encoding != ENCODING_INTEGER || bits != 16))
        return error_new(arena, ERROR_BAD_REPLY,
                         "the WAV has %zu-bit samples in encoding %zu; 16-bit integers or 32-bit floats are needed",
                         bits, encoding);
    if (out->channels < 1 || out->channels > 2 || out->sample_rate < MIN_SAMPLE_RATE ||
        out->sample_rate > MAX_SAMPLE_RATE)
        return error_new(arena, ERROR_BAD_REPLY, "the WAV has %u channels at %u Hz; 1 or 2 at %d to %d Hz are needed",
                         out->channels, out->sample_rate, MIN_SAMPLE_RATE, MAX_SAMPLE_RATE);
    return NULL;
}

bool wav_has_signature(struct slice start)
{
    return start.length >= WAV_SIGNATURE_BYTES && memcmp(start.data, "RIFF", WAV_SIGNATURE_BYTES) == 0;
}

struct error *wav_read_header(struct arena *arena, struct slice start, struct wav_format *out)
{
    *out = (struct wav_format){0};
    for (size_t at = RIFF_BYTES; at + CHUNK_HEAD_BYTES <= start.length;) {
        const char *name = start.data + at;
        size_t size = number_at(name + 4, 4);
        at += CHUNK_HEAD_BYTES;
        if (memcmp(name, "data", 4) == 0) {
            bool has_trailer = size && number_at(start.data + 4, 4) > at + size;
            out->data_start = at;
            out->data_bytes = has_trailer ? size : SIZE_MAX;
            return out->channels ? NULL : error_new(arena, ERROR_BAD_REPLY, "the WAV header states no format");
        }
        if (at + size > WAV_MAX_HEADER_BYTES)
            return error_new(arena, ERROR_BAD_REPLY, "the WAV header is over %d bytes", WAV_MAX_HEADER_BYTES);
        bool is_format = memcmp(name, "fmt ", 4) == 0 && at + size <= start.length;
        struct error *error = is_format ? read_format(arena, start.data + at, size, out) : NULL;
        if (error)
            return error;
        at += size + size % 2;
    }
    return NULL;
}

static int sample_at(const struct wav_format *format, const char *data)
{
    if (!format->is_float)
        return (int16_t)number_at(data, SAMPLE_BYTES);
    float value;
    memcpy(&value, data, sizeof value);
    return isnan(value) ? 0 : (int)lrintf(fminf(fmaxf(value, -1), 1) * INT16_MAX);
}

void wav_read_samples(struct wav_format *format, struct slice *data, struct buffer *out)
{
    size_t sample_bytes = format->is_float ? sizeof(float) : SAMPLE_BYTES,
           frame_bytes = sample_bytes * format->channels;
    size_t length = data->length < format->data_bytes ? data->length : format->data_bytes;
    struct slice frames = {data->data, length - length % frame_bytes};
    *data = (struct slice){frames.data + frames.length, length % frame_bytes};
    format->data_bytes -= frames.length;
    if (frame_bytes == SAMPLE_BYTES) {
        buffer_add(out, frames);
        return;
    }
    for (const char *frame = frames.data; frame < data->data; frame += frame_bytes) {
        int mean = (sample_at(format, frame) + sample_at(format, frame + frame_bytes - sample_bytes)) / 2;
        add_number(out, (uint16_t)mean, SAMPLE_BYTES);
    }
}
