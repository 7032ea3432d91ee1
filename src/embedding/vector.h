/* A text's meaning, as a direction. It is kept as bytes: a float scale, then a signed byte for each dimension. */
#pragma once
#include "base/text.h"

enum { VECTOR_MAX_WIDTH = 8192 };

/* Of length 1, whatever that of the values. */
struct slice vector_pack(struct arena *arena, const float *values, size_t width);

size_t vector_width(struct slice vector);
void vector_unpack(struct slice vector, float *values);

/* The two must have one width. */
float vector_cosine(struct slice left, struct slice right);
