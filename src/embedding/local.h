/* The embedding model that is shipped with the program. It is loaded on first use, once for the whole process. */
#pragma once
#include "base/error.h"
#include "embedding/vector.h"

enum { LOCAL_EMBEDDING_WIDTH = 384 };

/* The usual cosine between two of its vectors whose texts have nothing in common. */
#define LOCAL_EMBEDDING_UNRELATED 0.53F

/* Its name, or NULL where this install has none. It loads nothing. */
const char *local_embedding_model(void);

/* Blocks for about a millisecond for each 20 words, and is safe on any thread. Only the first 500 tokens count. */
[[nodiscard]] struct error *local_embed(struct arena *arena, struct slice text, struct slice *vector);
