/* The telephone's two codecs, as ITU-T G.711 defines them, for 16-bit samples. */
#pragma once
#include <stdint.h>

enum { SAMPLE_RATE = 8000, FRAME_MS = 20, FRAME_SAMPLES = SAMPLE_RATE * FRAME_MS / 1000 };

enum g711_law { G711_MU, G711_A };

uint8_t g711_encode(enum g711_law law, int16_t sample);
int16_t g711_decode(enum g711_law law, uint8_t code);
