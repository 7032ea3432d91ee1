/* Runs a model on ONNX Runtime, which is loaded on first use. Each run takes only the thread that calls it. */
#pragma once
#include "base/error.h"

/* A zeroed one is closed. */
struct onnx_model {
    const struct OrtApi *api;
    struct OrtEnv *environment;
    struct OrtSession *session;
    struct OrtMemoryInfo *memory;
};

[[nodiscard]] struct error *onnx_open(struct arena *arena, const char *path, struct onnx_model *model);
void onnx_close(struct onnx_model *model);

enum { ONNX_MAX_TENSORS = 8 };

struct onnx_tensor {
    const char *name;
    void *data; /* floats, or with is_integer int64_t */
    bool is_integer;
    size_t rank;
    int64_t shape[3];
};

/* The inputs come first, and the outputs are written to the rest. Safe on several threads at once. */
[[nodiscard]] struct error *onnx_run(struct arena *arena, const struct onnx_model *model,
                                     const struct onnx_tensor *tensors, size_t input_count, size_t count);
