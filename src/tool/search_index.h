/* Ranks functions for a few words, by their own words and by what they mean. */
#pragma once
#include "tool/tool.h"

/* A copy of what the functions are found by, so that a worker may rank them while they are freed. */
struct function_texts *function_texts_copy(struct arena *arena, const struct functions *functions);

struct function_ranking {
    LIST(size_t) places; /* in the list, best first */
};

/* Blocks, for seconds when it first meets a large API. A function that has nothing to do with the query is left out. */
struct function_ranking function_texts_rank(struct arena *arena, const struct function_texts *texts, const char *query,
                                            size_t limit);
