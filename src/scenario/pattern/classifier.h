/* Finds the example phrases nearest to a message: the cosine of TF-IDF vectors over word forms and runs of letters. */
#pragma once
#include "scenario/pattern/message.h"
#include "scenario/pattern/word_index.h"

struct classifier {
    struct postings features;
    unsigned phrase_count;
};

/* Returns the phrase's number. */
unsigned classifier_add(struct arena *arena, struct classifier *classifier, struct slice phrase);

/* After the last add. */
void classifier_finish(struct classifier *classifier);

/* For each phrase by its number, from 0 to 1. They live in the message's arena. */
const float *classifier_score(const struct classifier *classifier, struct message *message);
