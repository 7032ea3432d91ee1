#include "base/token.h"
#include "document/media.h"
#include "document/media/decoder.h"
#include "document/reader/output.h"

#include <libswresample/swresample.h>

enum { MAX_SAMPLES = MEDIA_MAX_MINUTES * 60 * MEDIA_SAMPLE_RATE };

/* Returns the count of samples. A NULL frame takes what the resampler still holds. */
static int send_converted(SwrContext *resampler, const AVFrame *frame)
{
    AVFrame *out = av_frame_alloc();
    out->format = AV_SAMPLE_FMT_S16;
    out->sample_rate = MEDIA_SAMPLE_RATE;
    av_channel_layout_default(&out->ch_layout, 1);
    int status = swr_convert_frame(resampler, out, frame);
    /* Files that were joined may change their rate midway. */
    if (status < 0 && frame && swr_config_frame(resampler, out, frame) >= 0)
        status = swr_convert_frame(resampler, out, frame);
    if (status < 0)
        output_failure("its sound cannot be converted");
    int count = out->nb_samples;
    struct arena *scratch = arena_new();
    json *item = json_new_object(scratch);
    struct slice samples = {(const char *)out->data[0], count * sizeof(int16_t)};
    json_set_text(scratch, item, "samples", base64_encode(scratch, samples, BASE64_STANDARD));
    output_item(item);
    arena_free(scratch);
    av_frame_free(&out);
    return count;
}

void sound_convert(struct arena *arena, struct slice bytes)
{
    struct decoder *decoder = decoder_open(arena, bytes, AVMEDIA_TYPE_AUDIO);
    SwrContext *resampler = swr_alloc();
    int64_t count = 0;
    const AVFrame *frame;
    while ((frame = decoder_next(decoder)) && count < MAX_SAMPLES)
        count += send_converted(resampler, frame);
    if (!count)
        output_failure("it is damaged, or has no sound");
    send_converted(resampler, NULL);
    json *item = json_new_object(arena);
    json_set_boolean(arena, item, "is_cut", frame != NULL);
    output_item(item);
}
