#include "document/media/decoder.h"

#include "document/media.h"
#include "document/reader/output.h"

#include <libavcodec/avcodec.h>
#include <sys/param.h>

enum { READ_BYTES = 65536 };

struct decoder {
    struct slice bytes;
    size_t position;
    AVFormatContext *format;
    AVCodecContext *codec;
    int stream;
    AVPacket *packet;
    AVFrame *frame;
};

static int read_bytes(void *data, uint8_t *out, int room)
{
    struct decoder *decoder = data;
    size_t count = MIN((size_t)room, decoder->bytes.length - decoder->position);
    memcpy(out, decoder->bytes.data + decoder->position, count);
    decoder->position += count;
    return count ? (int)count : AVERROR_EOF;
}

static int64_t seek(void *data, int64_t offset, int whence)
{
    struct decoder *decoder = data;
    if (whence == AVSEEK_SIZE)
        return (int64_t)decoder->bytes.length;
    if (whence != SEEK_SET || offset < 0 || (size_t)offset > decoder->bytes.length)
        return AVERROR(EINVAL);
    decoder->position = offset;
    return offset;
}

struct decoder *decoder_open(struct arena *arena, struct slice bytes, enum AVMediaType type)
{
    bool is_sound = type == AVMEDIA_TYPE_AUDIO;
    struct decoder *decoder = ARENA_NEW(arena, struct decoder);
    *decoder = (struct decoder){
        .bytes = bytes, .format = avformat_alloc_context(), .packet = av_packet_alloc(), .frame = av_frame_alloc()};
    decoder->format->pb = avio_alloc_context(av_malloc(READ_BYTES), READ_BYTES, 0, decoder, read_bytes, NULL, seek);
    decoder->format->format_whitelist =
        av_strdup(is_sound ? "ogg,matroska,mov,mp3,aac,wav,flac,amr" : "jpeg_pipe,mjpeg,png_pipe,apng,webp_pipe,gif");
    if (avformat_open_input(&decoder->format, "", NULL, NULL) < 0)
        output_failure("it is damaged");
    AVStream **streams = decoder->format->streams;
    while (decoder->stream < (int)decoder->format->nb_streams && streams[decoder->stream]->codecpar->codec_type != type)
        decoder->stream++;
    if (decoder->stream == (int)decoder->format->nb_streams)
        output_failure("it has no %s", is_sound ? "sound" : "picture");
    const AVCodecParameters *parameters = streams[decoder->stream]->codecpar;
    decoder->codec = avcodec_alloc_context3(avcodec_find_decoder(parameters->codec_id));
    decoder->codec->max_pixels = MEDIA_MAX_MEGAPIXELS * 1000000L;
    decoder->codec->pkt_timebase = streams[decoder->stream]->time_base;
    if (avcodec_parameters_to_context(decoder->codec, parameters) < 0 || avcodec_open2(decoder->codec, NULL, NULL) < 0)
        output_failure("its codec, %s, is not read", avcodec_get_name(parameters->codec_id));
    return decoder;
}

const AVFrame *decoder_next(struct decoder *decoder)
{
    for (int status; (status = avcodec_receive_frame(decoder->codec, decoder->frame)) < 0;) {
        if (status == AVERROR_EOF)
            return NULL;
        if (av_read_frame(decoder->format, decoder->packet) < 0) {
            if (avcodec_send_packet(decoder->codec, NULL) < 0)
                return NULL;
        } else if (decoder->packet->stream_index == decoder->stream) {
            avcodec_send_packet(decoder->codec, decoder->packet);
        }
        av_packet_unref(decoder->packet);
    }
    return decoder->frame;
}
