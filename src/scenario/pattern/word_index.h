/* From hashes of words to the numbers of the phrases that have them. Fill it, sort it, then read it from any thread. */
#pragma once
#include "base/arena.h"

struct posting {
    uint64_t key;
    unsigned phrase;
    float weight;
};

struct postings {
    LIST(struct posting) list;
};

void postings_sort(struct postings *postings);

/* Those with this key, in the order of their phrases. */
struct postings postings_find(const struct postings *postings, uint64_t key);
