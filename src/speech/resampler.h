/* Changes the sample rate of a stream that arrives in pieces of any length, even ones that split a sample. */
#pragma once
#include "speech/audio.h"

struct resampler;

/* Lives as long as the arena. */
struct resampler *resampler_new(struct arena *arena, unsigned from_rate, unsigned to_rate);

/* Adds whole samples to out. */
void resampler_convert(struct resampler *resampler, struct slice audio, struct buffer *out);

/* At the end of the stream: adds what the filter still holds. */
void resampler_flush(struct resampler *resampler, struct buffer *out);
