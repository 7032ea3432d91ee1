#include "speech/resampler.h"

#include <speex/speex_resampler.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SAMPLES = 2048 };

struct resampler {
    SpeexResamplerState *filter; /* NULL where the rates are equal */
    char odd_byte;
    bool has_odd_byte;
};

static void close_filter(void *filter)
{
    speex_resampler_destroy(filter);
}

struct resampler *resampler_new(struct arena *arena, unsigned from_rate, unsigned to_rate)
{
    struct resampler *resampler = ARENA_NEW(arena, struct resampler);
    if (from_rate == to_rate)
        return resampler;
    if (!(resampler->filter = speex_resampler_init(1, from_rate, to_rate, SPEEX_RESAMPLER_QUALITY_VOIP, NULL)))
        abort();
    speex_resampler_skip_zeros(resampler->filter);
    arena_on_free(arena, close_filter, resampler->filter);
    return resampler;
}

/* NULL samples are zeros. */
static void filter(struct resampler *resampler, const int16_t *samples, uint32_t count, struct buffer *out)
{
    while (count) {
        int16_t converted[BLOCK_SAMPLES];
        uint32_t taken = count, made = COUNT_OF(converted);
        speex_resampler_process_int(resampler->filter, 0, samples, &taken, converted, &made);
        buffer_add(out, (struct slice){(const char *)converted, (size_t)made * SAMPLE_BYTES});
        samples = samples ? samples + taken : NULL;
        count -= taken;
    }
}

void resampler_convert(struct resampler *resampler, struct slice audio, struct buffer *out)
{
    while (audio.length) {
        int16_t block[BLOCK_SAMPLES];
        char *bytes = (char *)block;
        size_t held = resampler->has_odd_byte, room = sizeof block - held;
        size_t taken = audio.length < room ? audio.length : room, length = held + taken;
        bytes[0] = resampler->odd_byte;
        memcpy(bytes + held, audio.data, taken);
        audio = (struct slice){audio.data + taken, audio.length - taken};
        resampler->has_odd_byte = length % SAMPLE_BYTES;
        resampler->odd_byte = bytes[length - 1];
        if (resampler->filter)
            filter(resampler, block, length / SAMPLE_BYTES, out);
        else
            buffer_add(out, (struct slice){bytes, length - resampler->has_odd_byte});
    }
}

void resampler_flush(struct resampler *resampler, struct buffer *out)
{
    if (resampler->filter)
        filter(resampler, NULL, speex_resampler_get_input_latency(resampler->filter), out);
}
