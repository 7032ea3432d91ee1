#include "base/token.h"
#include "document/media.h"
#include "document/media/decoder.h"
#include "document/reader/output.h"

#include <libavcodec/avcodec.h>
#include <libswscale/swscale.h>
#include <sys/param.h>

enum { QUANTISER = 4, COLOURS = 3, RGBA_BYTES = 4, OPAQUE = 255 };

static AVFrame *new_frame(enum AVPixelFormat format, int width, int height)
{
    AVFrame *frame = av_frame_alloc();
    frame->format = format;
    frame->width = width;
    frame->height = height;
    if (av_frame_get_buffer(frame, 0) < 0)
        output_failure("it needs too much memory to read");
    return frame;
}

static AVFrame *convert(const AVFrame *from, enum AVPixelFormat format, int width, int height)
{
    AVFrame *frame = new_frame(format, width, height);
    struct SwsContext *scaler =
        sws_getContext(from->width, from->height, from->format, width, height, format, SWS_BICUBIC, NULL, NULL, NULL);
    if (!scaler || sws_scale(scaler, (const uint8_t *const *)from->data, from->linesize, 0, from->height, frame->data,
                             frame->linesize) < 0)
        output_failure("its colours or its shape cannot be read");
    return frame;
}

/* A camera stores what its sensor saw, and notes how it was held. */
struct orientation {
    bool swaps_axes, reverses_across, reverses_down;
};

static struct orientation orientation_of(const AVFrame *frame)
{
    const AVFrameSideData *note = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    if (!note)
        return (struct orientation){0};
    const int32_t *matrix = (const int32_t *)note->data;
    return (struct orientation){.swaps_axes = !matrix[0],
                                .reverses_across = matrix[0] < 0 || matrix[3] < 0,
                                .reverses_down = matrix[1] < 0 || matrix[4] < 0};
}

static AVFrame *set_upright_on_white(const AVFrame *rgba, struct orientation orientation)
{
    AVFrame *out = new_frame(AV_PIX_FMT_RGB24, orientation.swaps_axes ? rgba->height : rgba->width,
                             orientation.swaps_axes ? rgba->width : rgba->height);
    for (ptrdiff_t down = 0; down < out->height; down++) {
        for (ptrdiff_t across = 0; across < out->width; across++) {
            ptrdiff_t column = orientation.reverses_across ? out->width - 1 - across : across;
            ptrdiff_t row = orientation.reverses_down ? out->height - 1 - down : down;
            const uint8_t *from = rgba->data[0] + ((orientation.swaps_axes ? column : row) * rgba->linesize[0]) +
                                  ((orientation.swaps_axes ? row : column) * RGBA_BYTES);
            uint8_t *pixel = out->data[0] + (down * out->linesize[0]) + (across * COLOURS);
            for (int colour = 0; colour < COLOURS; colour++)
                pixel[colour] = OPAQUE - ((OPAQUE - from[colour]) * from[COLOURS] / OPAQUE);
        }
    }
    return out;
}

static struct slice encode(const AVFrame *rgb)
{
    AVFrame *frame = convert(rgb, AV_PIX_FMT_YUVJ420P, rgb->width, rgb->height);
    AVCodecContext *codec = avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_MJPEG));
    codec->width = frame->width;
    codec->height = frame->height;
    codec->pix_fmt = frame->format;
    codec->time_base = codec->sample_aspect_ratio = (AVRational){.num = 1, .den = 1};
    codec->flags |= AV_CODEC_FLAG_QSCALE | AV_CODEC_FLAG_BITEXACT;
    frame->quality = codec->global_quality = QUANTISER * FF_QP2LAMBDA;
    AVPacket *jpeg = av_packet_alloc();
    if (avcodec_open2(codec, NULL, NULL) < 0 || avcodec_send_frame(codec, frame) < 0 ||
        avcodec_receive_packet(codec, jpeg) < 0)
        output_failure("it cannot be made into a JPEG");
    return (struct slice){(const char *)jpeg->data, jpeg->size};
}

void picture_convert(struct arena *arena, struct slice bytes)
{
    const AVFrame *frame = decoder_next(decoder_open(arena, bytes, AVMEDIA_TYPE_VIDEO));
    if (!frame)
        output_failure("it is damaged, or has over %d million pixels", MEDIA_MAX_MEGAPIXELS);
    double scale = MIN(1, (double)MEDIA_PICTURE_SIDE / MAX(frame->width, frame->height));
    const AVFrame *small = convert(frame, AV_PIX_FMT_RGBA, MAX(1, (int)lround(frame->width * scale)),
                                   MAX(1, (int)lround(frame->height * scale)));
    json *item = json_new_object(arena);
    json_set_text(arena, item, "jpeg",
                  base64_encode(arena, encode(set_upright_on_white(small, orientation_of(frame))), BASE64_STANDARD));
    output_item(item);
}
