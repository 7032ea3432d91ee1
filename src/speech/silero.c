#include "speech/silero.h"

#include "base/onnx.h"
#include "base/shipped.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WINDOW = 512, WINDOWS_PER_CONTEXT = 8 };

struct silero {
    struct onnx_model model;

    float audio[SILERO_MAX_BATCH * (SILERO_MAX_CONTEXT + MAX_WINDOW)], probabilities[SILERO_MAX_BATCH];
    /* Ordered by layer, then by stream. */
    float state[SILERO_LAYERS * SILERO_MAX_BATCH][SILERO_UNITS];
    float next_state[SILERO_LAYERS * SILERO_MAX_BATCH][SILERO_UNITS];
};

struct error *silero_open(struct arena *arena, struct silero **out)
{
    struct silero *silero = memory_zeroed(sizeof *silero);
    struct error *error = onnx_open(arena, shipped_path(arena, "detector/silero_vad.onnx"), &silero->model);
    if (error)
        free(silero);
    else
        *out = silero;
    return error_prefix(arena, error, "speech detection");
}

void silero_close(struct silero *silero)
{
    if (!silero)
        return;
    onnx_close(&silero->model);
    free(silero);
}

static struct error *run(struct arena *arena, struct silero *silero, int64_t sample_rate, int64_t count, int64_t width)
{
    enum { INPUTS = 3 };
    const struct onnx_tensor tensors[] = {
        {.name = "input", .data = silero->audio, .rank = 2, .shape = {count, width}},
        {.name = "state", .data = silero->state, .rank = 3, .shape = {SILERO_LAYERS, count, SILERO_UNITS}},
        {.name = "sr", .data = &sample_rate, .is_integer = true},
        {.name = "output", .data = silero->probabilities, .rank = 2, .shape = {count, 1}},
        {.name = "stateN", .data = silero->next_state, .rank = 3, .shape = {SILERO_LAYERS, count, SILERO_UNITS}},
    };
    return onnx_run(arena, &silero->model, tensors, INPUTS, COUNT_OF(tensors));
}

struct error *silero_judge(struct arena *arena, struct silero *silero, unsigned sample_rate,
                           const struct silero_window *windows, size_t count)
{
    size_t length = sample_rate * SILERO_WINDOW_MS / 1000, context = length / WINDOWS_PER_CONTEXT;
    for (size_t i = 0; i < count; i++) {
        struct silero_memory *memory = windows[i].memory;
        float *row = silero->audio + i * (context + length);
        memcpy(row, memory->context, context * sizeof *row);
        for (size_t j = 0; j < length; j++)
            row[context + j] = (float)windows[i].samples[j] / 32768;
        memcpy(memory->context, row + length, context * sizeof *row);
        for (size_t layer = 0; layer < SILERO_LAYERS; layer++)
            memcpy(silero->state[layer * count + i], memory->state[layer], sizeof memory->state[layer]);
    }
    struct error *error = run(arena, silero, sample_rate, (int64_t)count, (int64_t)(context + length));
    for (size_t i = 0; i < count && !error; i++) {
        *windows[i].probability = silero->probabilities[i];
        for (size_t layer = 0; layer < SILERO_LAYERS; layer++)
            memcpy(windows[i].memory->state[layer], silero->next_state[layer * count + i], sizeof silero->state[0]);
    }
    return error_prefix(arena, error, "speech detection");
}
