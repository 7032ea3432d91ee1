/* Splits text into the words by which it is found. */
#pragma once
#include "base/text.h"

enum { WORD_MAX_BYTES = 64 };

enum word_kind {
    WORD_LETTERS,
    WORD_DIGITS,
    WORD_CODE, /* "a1042" for A-1042, A1042 or the same in Cyrillic. Its parts are words too */
};

struct word_listener {
    /* In lower case, without accents, and with е for ё. It lasts until this returns. */
    void (*on_word)(void *user, struct slice word, enum word_kind kind);
    void *user;
    bool splits_names; /* getOrder and HTTPServer are two words each */
};

void words_split(struct slice text, const struct word_listener *listener);

/* "the", "how", "как": words that say nothing of what is asked about. */
bool word_is_filler(struct slice word);

/* Visits the words that differ from this one by one slip of the keyboard. */
void word_each_slip(struct slice word, void (*visit)(void *user, struct slice slip), void *user);
