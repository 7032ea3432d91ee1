/*
 * Tells classes apart by a few phrases of each: kernel ridge regression on what the phrases mean and on their words.
 * Unlike the nearest phrase, it learns which likenesses matter.
 */
#pragma once
#include "base/text.h"

/* Training takes the cube of this. */
enum { LEARNER_MAX_PHRASES = 2000 };

struct learner;

/* How alike two phrases are in words, from 0 to 1: a number for each phrase, in the order of their adding. */
typedef const float *word_likeness;

struct learner *learner_new(struct arena *arena, size_t phrase_count, size_t class_count);

/* vector is borrowed. words needs only the earlier phrases. */
void learner_add(struct learner *learner, size_t label, struct slice vector, word_likeness words);

struct verdict {
    float *votes;    /* for each class; about 1 for a phrase's own, and 0 for the others */
    float *evidence; /* for each class, how near its nearest phrase is: 0 for unrelated, and 1.3 for the same */
};

struct verdict learner_judge(struct arena *arena, const struct learner *learner, struct slice vector,
                             word_likeness words);
