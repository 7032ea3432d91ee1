/* Rules out, in a few bit tests, the patterns that need a word which the message lacks. That is nearly all of them. */
#pragma once
#include "scenario/pattern/pattern.h"

struct sieve;

/* It lives in the message's arena. */
struct sieve *sieve_new(struct message *message, const struct grammar *grammar);

/* False only where the pattern can match no part of the message. */
bool sieve_passes(struct sieve *sieve, const struct pattern *pattern);

enum { SIEVE_KEY_NEEDS = 3, SIEVE_KEY_WORDS = 6 };

/* A few of a pattern's needs, each for one of some words. Thousands of these in a row read faster than their trees. */
struct sieve_key {
    struct sieve_need {
        uint16_t count, bits[SIEVE_KEY_WORDS];
        bool has_lemma;
    } needs[SIEVE_KEY_NEEDS];
    unsigned count;
};

struct sieve_key sieve_key_of(const struct pattern *pattern);

/* As sieve_passes, but rougher. */
bool sieve_passes_key(struct sieve *sieve, const struct sieve_key *key);
