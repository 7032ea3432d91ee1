/* Snowball's stems of English and Russian words. A stemmer is for one thread at a time. */
#pragma once
#include "base/text.h"

struct stemmer;

struct stemmer *stemmer_new(struct arena *arena);

/* word is in lower case and not empty. The stem is valid until the next call, and no NUL need follow it. */
struct slice stemmer_stem(struct stemmer *stemmer, struct slice word);
