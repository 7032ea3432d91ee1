/* WAV files, as speech services take and stream them. */
#pragma once
#include "base/error.h"
#include "speech/audio.h"

enum { WAV_SIGNATURE_BYTES = 4, WAV_HEADER_BYTES = 44, WAV_MAX_HEADER_BYTES = 65536 };

/* For 16-bit samples, of which data_bytes are to follow. */
void wav_add_header(struct buffer *buffer, unsigned sample_rate, unsigned channels, size_t data_bytes);

struct wav_format {
    unsigned sample_rate, channels;
    bool is_float;     /* 32 bits; otherwise 16-bit integers */
    size_t data_start; /* 0 while the header is incomplete */
    size_t data_bytes; /* SIZE_MAX where the samples run to the end, since a stream's header cannot know their length */
};

bool wav_has_signature(struct slice start);

/* Reads the start of a file, which may be cut anywhere. */
[[nodiscard]] struct error *wav_read_header(struct arena *arena, struct slice start, struct wav_format *out);

/* Adds the next piece of the data to out, as one channel of 16-bit samples. Leaves in *data the start of a cut frame.
 */
void wav_read_samples(struct wav_format *format, struct slice *data, struct buffer *out);
