/* Word forms of Russian and English, from Hunspell. For one thread. */
#pragma once
#include "base/error.h"

enum { MORPHOLOGY_MAX_KEYS = 5, MORPHOLOGY_MAX_WORD_BYTES = 64 };

struct forms {
    uint64_t keys[MORPHOLOGY_MAX_KEYS]; /* hashes: the word, then the dictionary words that it is a form of */
    uint64_t stem;                      /* hash of the word less its ending, for words that no dictionary has */
    unsigned key_count;
    bool is_known, is_dictionary_word;
    bool is_proper;                        /* known only with a capital letter */
    char lemma[MORPHOLOGY_MAX_WORD_BYTES]; /* the likeliest dictionary word; empty for a very long word */
};

/* FNV-1a, so that the hashes of a word's prefixes come on the way. */
#define WORD_HASH_START 14695981039346656037U
static inline uint64_t word_hash_add(uint64_t hash, char byte)
{
    return (hash ^ (unsigned char)byte) * 1099511628211U;
}
uint64_t word_hash(struct slice word);

/* Loads the library and both dictionaries, unless it has already, or says what to install. */
[[nodiscard]] struct error *morphology_load(struct arena *arena);

/* After morphology_load. word is a token's. */
void morphology_look_up(struct slice word, struct forms *out);

/* How many of a pattern's keys count: a dictionary word stands only for itself. */
static inline unsigned forms_wanted_keys(const struct forms *wanted)
{
    return wanted->is_dictionary_word ? 1 : wanted->key_count;
}

bool forms_match(const struct forms *wanted, const struct forms *said);
