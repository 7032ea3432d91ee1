#include "speech/silero.h"

#include "base/shipped.h"

#include <dlfcn.h>
#include <onnxruntime_c_api.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WINDOW = 512, WINDOWS_PER_CONTEXT = 8 };
enum { INPUT_AUDIO, INPUT_STATE, INPUT_RATE, OUTPUT_PROBABILITY, OUTPUT_STATE, TENSOR_COUNT };
static const char *const tensor_names[TENSOR_COUNT] = {"input", "state", "sr", "output", "stateN"};

struct silero {
    const OrtApi *api;
    OrtEnv *environment;
    OrtSession *session;
    OrtMemoryInfo *memory;

    float audio[SILERO_MAX_BATCH * (SILERO_MAX_CONTEXT + MAX_WINDOW)], probabilities[SILERO_MAX_BATCH];
    /* Ordered by layer, then by stream. */
    float state[SILERO_LAYERS * SILERO_MAX_BATCH][SILERO_UNITS];
    float next_state[SILERO_LAYERS * SILERO_MAX_BATCH][SILERO_UNITS];
};

static struct error *explain(struct arena *arena, const OrtApi *api, OrtStatus *status)
{
    if (!status)
        return NULL;
    struct error *error =
        error_new(arena, ERROR_INTERNAL, "the speech detector failed: %s", api->GetErrorMessage(status));
    api->ReleaseStatus(status);
    return error;
}

static OrtStatus *open_session(struct silero *silero, const char *path)
{
    const OrtApi *api = silero->api;
    OrtSessionOptions *options = NULL;
    OrtStatus *status = api->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "beseda", &silero->environment);
    status = status ?: api->DisableTelemetryEvents(silero->environment);
    status = status ?: api->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &silero->memory);
    status = status ?: api->CreateSessionOptions(&options);
    /* The model is too small to gain from more threads, and they would spin between windows. */
    status = status ?: api->SetIntraOpNumThreads(options, 1);
    status = status ?: api->CreateSession(silero->environment, path, options, &silero->session);
    api->ReleaseSessionOptions(options);
    return status;
}

struct error *silero_open(struct arena *arena, struct silero **out)
{
    void *library = dlopen(shipped_path(arena, "detector/libonnxruntime.so"), RTLD_LAZY);
    const OrtApiBase *(*get_base)(void) = library ? (__typeof__(get_base))dlsym(library, "OrtGetApiBase") : NULL;
    const OrtApi *api = get_base ? get_base()->GetApi(ORT_API_VERSION) : NULL;
    if (!api)
        return error_new(arena, ERROR_INTERNAL, "speech detection needs ONNX Runtime 1.%d or later: %s",
                         ORT_API_VERSION, get_base ? "this one is older" : dlerror());
    struct silero *silero = memory_zeroed(sizeof *silero);
    silero->api = api;
    struct error *error = explain(arena, api, open_session(silero, shipped_path(arena, "detector/silero_vad.onnx")));
    if (error)
        silero_close(silero);
    else
        *out = silero;
    return error;
}

void silero_close(struct silero *silero)
{
    if (!silero)
        return;
    silero->api->ReleaseSession(silero->session);
    silero->api->ReleaseMemoryInfo(silero->memory);
    silero->api->ReleaseEnv(silero->environment);
    free(silero);
}

static OrtStatus *run(struct silero *silero, int64_t sample_rate, int64_t count, int64_t width)
{
    const struct {
        void *data;
        size_t bytes, rank;
        int64_t shape[3];
    } layouts[TENSOR_COUNT] = {
        [INPUT_AUDIO] = {silero->audio, sizeof silero->audio, 2, {count, width}},
        [INPUT_STATE] = {silero->state, sizeof silero->state, 3, {SILERO_LAYERS, count, SILERO_UNITS}},
        [INPUT_RATE] = {&sample_rate, sizeof sample_rate},
        [OUTPUT_PROBABILITY] = {silero->probabilities, sizeof silero->probabilities, 2, {count, 1}},
        [OUTPUT_STATE] = {silero->next_state, sizeof silero->next_state, 3, {SILERO_LAYERS, count, SILERO_UNITS}},
    };
    const OrtApi *api = silero->api;
    OrtValue *tensors[TENSOR_COUNT] = {0};
    OrtStatus *status = NULL;
    for (size_t i = 0; i < TENSOR_COUNT && !status; i++)
        status = api->CreateTensorWithDataAsOrtValue(
            silero->memory, layouts[i].data, layouts[i].bytes, layouts[i].shape, layouts[i].rank,
            i == INPUT_RATE ? ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64 : ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, &tensors[i]);
    if (!status)
        status = api->Run(silero->session, NULL, tensor_names, (const OrtValue *const *)tensors, OUTPUT_PROBABILITY,
                          tensor_names + OUTPUT_PROBABILITY, TENSOR_COUNT - OUTPUT_PROBABILITY,
                          tensors + OUTPUT_PROBABILITY);
    for (size_t i = 0; i < TENSOR_COUNT; i++)
        api->ReleaseValue(tensors[i]);
    return status;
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
    OrtStatus *status = run(silero, sample_rate, (int64_t)count, (int64_t)(context + length));
    for (size_t i = 0; i < count && !status; i++) {
        *windows[i].probability = silero->probabilities[i];
        for (size_t layer = 0; layer < SILERO_LAYERS; layer++)
            memcpy(windows[i].memory->state[layer], silero->next_state[layer * count + i], sizeof silero->state[0]);
    }
    return explain(arena, silero->api, status);
}
