/* The words' half of index.h: Okapi BM25 over stems, with codes and typing errors. */
#pragma once
#include "search/index.h"

struct term_index;

struct term_index *term_index_new(struct arena *arena, const struct search_options *options);
void term_index_add(struct term_index *index, const struct search_field *fields, size_t count);
void term_index_finish(struct term_index *index);

/* Adds to each entry's number how much of the query it holds: 1 for each word once, at the usual length. */
void term_index_score(const struct term_index *index, struct slice text, float *coverage);
