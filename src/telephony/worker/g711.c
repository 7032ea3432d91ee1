/* A code is a small floating-point number: a sign, three bits of segment and four of step. */
#include "telephony/worker/g711.h"

enum { SIGN = 0x80, MU_BIAS = 0x84, MU_INVERTED = 0xff, A_INVERTED = 0x55 };

/* Segment 0 ends at 255, and each later one is twice as long as the one before. */
static int segment_of(int magnitude)
{
    return 24 - __builtin_clz(magnitude | 0xff);
}

uint8_t g711_encode(enum g711_law law, int16_t sample)
{
    int magnitude = (sample < 0 ? ~sample : sample) + (law == G711_MU ? MU_BIAS : 0);
    magnitude = magnitude > INT16_MAX ? INT16_MAX : magnitude;
    int segment = segment_of(magnitude), shift = law == G711_A && !segment ? 4 : segment + 3;
    int code = (segment << 4) | ((magnitude >> shift) & 0xf);
    return law == G711_MU ? (code | (sample < 0 ? SIGN : 0)) ^ MU_INVERTED
                          : (code | (sample < 0 ? 0 : SIGN)) ^ A_INVERTED;
}

int16_t g711_decode(enum g711_law law, uint8_t code)
{
    code ^= law == G711_MU ? MU_INVERTED : A_INVERTED;
    int segment = (code >> 4) & 7, step = code & 0xf;
    if (law == G711_MU) {
        int magnitude = (((step << 3) + MU_BIAS) << segment) - MU_BIAS;
        return code & SIGN ? -magnitude : magnitude;
    }
    int magnitude = segment ? ((step << 4) + 0x108) << (segment - 1) : (step << 4) + 8;
    return code & SIGN ? magnitude : -magnitude;
}
