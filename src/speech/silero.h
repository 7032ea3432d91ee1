/* Silero's voice activity model, on ONNX Runtime. Private to this folder. These block, so they run on a worker. */
#pragma once
#include "base/error.h"

enum { SILERO_WINDOW_MS = 32, SILERO_MAX_BATCH = 32, SILERO_LAYERS = 2, SILERO_UNITS = 128, SILERO_MAX_CONTEXT = 64 };

/* What the model remembers of one stream. A zeroed one is fresh. */
struct silero_memory {
    float state[SILERO_LAYERS][SILERO_UNITS];
    float context[SILERO_MAX_CONTEXT];
};

struct silero_window {
    const int16_t *samples;
    struct silero_memory *memory;
    float *probability; /* of speech; the result */
};

struct silero;

[[nodiscard]] struct error *silero_open(struct arena *arena, struct silero **out);

/* Accepts NULL. */
void silero_close(struct silero *silero);

/* The next window of up to SILERO_MAX_BATCH different streams. A window in a batch costs a third of one alone. */
[[nodiscard]] struct error *silero_judge(struct arena *arena, struct silero *silero, unsigned sample_rate,
                                         const struct silero_window *windows, size_t count);
