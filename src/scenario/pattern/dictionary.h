/* Synonyms with values, which match in any inflection. The time of a look-up does not grow with their number. */
#pragma once
#include "base/json.h"
#include "scenario/pattern/message.h"
#include "scenario/pattern/word_index.h"

struct synonym {
    LIST(struct forms) words;
    const json *value;
};

struct dictionary {
    LIST(struct synonym) synonyms;
    struct postings by_first_word;
    bool is_exact; /* no inflection */
};

void dictionary_add(struct arena *arena, struct dictionary *dictionary, struct slice text, const json *value);

/* After the last add. */
void dictionary_finish(struct dictionary *dictionary);

struct dictionary_hit {
    size_t end;
    unsigned inflected_words;
    const json *value;
};

/* Visits the synonyms that start at this token. */
void dictionary_find(const struct dictionary *dictionary, struct message *message, size_t start,
                     void (*visit)(void *user, const struct dictionary_hit *hit), void *user);
