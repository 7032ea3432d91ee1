/* The codecs of a call. In each, a byte stands for one sample at 8 kHz: of G.722 only the lower band is used. */
#pragma once
#include "telephony/worker/g711.h"

#include <stddef.h>

enum codec { CODEC_PCMA, CODEC_PCMU, CODEC_G722, CODEC_COUNT };

extern const struct codec_name {
    const char *name;
    int payload_type; /* of RFC 3551 */
} codec_names[CODEC_COUNT];

/* What a stream remembers between packets. A zeroed one is fresh. */
struct coder {
    struct g722_encode_state_s *encoding;
    struct g722_decode_state_s *decoding;
};

void coder_encode(struct coder *coder, enum codec codec, const int16_t *samples, size_t count, uint8_t *out);
void coder_decode(struct coder *coder, enum codec codec, const uint8_t *codes, size_t count, int16_t *out);
void coder_free(struct coder *coder);
