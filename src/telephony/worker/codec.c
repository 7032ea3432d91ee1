#include "telephony/worker/codec.h"

#include "telephony/worker/spandsp.h"

enum { G722_BITS_A_SECOND = 64000 };

const struct codec_name codec_names[CODEC_COUNT] = {
    [CODEC_PCMA] = {"PCMA", 8}, [CODEC_PCMU] = {"PCMU", 0}, [CODEC_G722] = {"G722", 9}};

static enum g711_law law_of(enum codec codec)
{
    return codec == CODEC_PCMA ? G711_A : G711_MU;
}

void coder_encode(struct coder *coder, enum codec codec, const int16_t *samples, size_t count, uint8_t *out)
{
    if (codec != CODEC_G722) {
        for (size_t i = 0; i < count; i++)
            out[i] = g711_encode(law_of(codec), samples[i]);
        return;
    }
    if (!coder->encoding)
        coder->encoding = spandsp.g722_encode_init(NULL, G722_BITS_A_SECOND, G722_SAMPLE_RATE_8000);
    spandsp.g722_encode(coder->encoding, out, samples, (int)count);
}

void coder_decode(struct coder *coder, enum codec codec, const uint8_t *codes, size_t count, int16_t *out)
{
    if (codec != CODEC_G722) {
        for (size_t i = 0; i < count; i++)
            out[i] = g711_decode(law_of(codec), codes[i]);
        return;
    }
    if (!coder->decoding)
        coder->decoding = spandsp.g722_decode_init(NULL, G722_BITS_A_SECOND, G722_SAMPLE_RATE_8000);
    spandsp.g722_decode(coder->decoding, out, codes, (int)count);
}

void coder_free(struct coder *coder)
{
    if (coder->encoding)
        spandsp.g722_encode_free(coder->encoding);
    if (coder->decoding)
        spandsp.g722_decode_free(coder->decoding);
}
