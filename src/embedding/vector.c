#include "embedding/vector.h"

#include <math.h>
#include <string.h>

struct slice vector_pack(struct arena *arena, const float *values, size_t width)
{
    char *bytes = arena_alloc(arena, sizeof(float) + width);
    int8_t *steps = (int8_t *)bytes + sizeof(float);
    float largest = 0, square = 0;
    for (size_t i = 0; i < width; i++)
        largest = fmaxf(largest, fabsf(values[i]));
    for (size_t i = 0; i < width && largest > 0 && isfinite(largest); i++) {
        steps[i] = (int8_t)lrintf(values[i] / largest * INT8_MAX);
        square += (float)(steps[i] * steps[i]);
    }
    float scale = square > 0 ? 1 / sqrtf(square) : 0;
    memcpy(bytes, &scale, sizeof scale);
    return (struct slice){bytes, sizeof(float) + width};
}

size_t vector_width(struct slice vector)
{
    return vector.length > sizeof(float) ? vector.length - sizeof(float) : 0;
}

static float scale_of(struct slice vector)
{
    float scale;
    memcpy(&scale, vector.data, sizeof scale);
    return scale;
}

void vector_unpack(struct slice vector, float *values)
{
    float scale = scale_of(vector);
    for (size_t i = 0; i < vector_width(vector); i++)
        values[i] = scale * (float)(int8_t)vector.data[sizeof(float) + i];
}

/* Blocks of a fixed length are what the compiler turns into vector instructions. */
float vector_cosine(struct slice left, struct slice right)
{
    enum { BLOCK = 64 };
    const int8_t *a = (const int8_t *)left.data + sizeof(float), *b = (const int8_t *)right.data + sizeof(float);
    size_t rest = vector_width(left);
    int32_t sum = 0;
    for (; rest >= BLOCK; rest -= BLOCK, a += BLOCK, b += BLOCK)
        for (size_t i = 0; i < BLOCK; i++)
            sum += a[i] * b[i];
    for (size_t i = 0; i < rest; i++)
        sum += a[i] * b[i];
    return (float)sum * scale_of(left) * scale_of(right);
}
