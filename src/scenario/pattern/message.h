/* A text as patterns see it: words in lower case with ё as е, and the marks between them. */
#pragma once
#include "scenario/pattern/morphology.h"

struct token {
    struct slice word;
    uint64_t hash;
    unsigned start, end; /* bytes of the text */
    unsigned letters;
    unsigned compound_end; /* the token after the whole of "пин-код" or "30.000" */
    bool is_mark;          /* punctuation or a symbol, which a pattern may skip */
    bool is_punctuation, is_capitalised;
};

struct message {
    struct arena *arena;
    struct slice text;
    LIST(struct token) tokens;
    struct forms *forms;
};

/* text is borrowed. */
struct message *message_new(struct arena *arena, struct slice text);

/* Looks the words up on first use. */
const struct forms *message_forms(struct message *message, size_t index);

/* As it was written, from token start up to token end. */
struct slice message_span(const struct message *message, size_t start, size_t end);
