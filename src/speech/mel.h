/* Whisper's log-mel spectrogram, which Smart Turn takes. Private to this folder. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { MEL_RATE = 16000, MEL_SAMPLES = 8 * MEL_RATE, MEL_BANDS = 80, MEL_FRAMES = 800 };

/* Of the last MEL_SAMPLES, with silence before them if they are fewer. */
void mel_compute(const int16_t *samples, size_t count, float out[MEL_BANDS][MEL_FRAMES]);
