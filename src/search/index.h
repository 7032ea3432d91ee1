/* Finds texts by their words and their meaning together. One thread fills it; then any may search it. */
#pragma once
#include "base/text.h"

enum { SEARCH_MAX_ENTRIES = (1 << 24) - 1 };

struct search_options {
    bool splits_names;                              /* as in words.h */
    struct slice (*common_form)(struct slice stem); /* optional; gives one stem for several that mean the same */
};

struct search_field {
    struct slice text;
    float weight;
};

struct search_index;

/* It lives in arena. */
struct search_index *search_index_new(struct arena *arena, const struct search_options *options);

/* Entries are numbered from 0. Nothing is borrowed, and the vector (embedding/vector.h) may be empty. */
void search_index_add(struct search_index *index, const struct search_field *fields, size_t count, struct slice vector);
void search_index_finish(struct search_index *index);

struct search_hit {
    size_t entry;
    float score;
    float coverage; /* about the share of the query's words that it has, by their rarity; above 2 with its code */
    float cosine;   /* NAN where it or the query has no vector */
};

/* Writes the best first, and returns how many. With no vector, an entry that has none of the words is left out. */
size_t search_index_find(const struct search_index *index, struct slice query, struct slice vector,
                         struct search_hit *hits, size_t limit);
