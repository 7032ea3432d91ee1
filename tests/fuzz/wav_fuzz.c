/* A WAV file from a speech service. */
#include "fuzz.h"

#include "speech/wav.h"

void fuzz(struct arena *arena, struct slice input)
{
    struct wav_format format = {0};
    if (!wav_has_signature(input) || wav_read_header(arena, input, &format) || !format.data_start)
        return;
    assert(format.data_start <= input.length);
    struct slice data = {input.data + format.data_start, input.length - format.data_start};
    struct buffer samples = {.arena = arena};
    wav_read_samples(&format, &data, &samples);
    assert(samples.length <= input.length && samples.length % sizeof(int16_t) == 0);
}
