/* JAICP's patterns, compiled. A grammar holds the named patterns, entities and dictionaries that they refer to. */
#pragma once
#include "base/map.h"
#include "scenario/pattern/dictionary.h"
#include "scenario/pattern/span_regex.h"
#include "scenario/pattern/word_class.h"

enum { PATTERN_MAX_DEPTH = 100, PATTERN_MAX_PERMUTED = 12 };

enum pattern_kind {
    PATTERN_WORD,
    PATTERN_PREFIX,
    PATTERN_SUFFIX,
    PATTERN_INFIX,
    PATTERN_LEMMA,
    PATTERN_CLASS,
    PATTERN_ONE_WORD,
    PATTERN_SOMETHING,
    PATTERN_REGEX,
    PATTERN_DICTIONARY,
    PATTERN_ANYTHING,
    PATTERN_WEIGHT,
    PATTERN_VALUE,
    PATTERN_SEQUENCE,
    PATTERN_CHOICE,
    PATTERN_PERMUTATION,
    PATTERN_REPEAT,
    PATTERN_CAPTURE,
};

struct pattern {
    enum pattern_kind kind;
    unsigned id; /* dense within a grammar and its base */
    unsigned depth;
    bool is_optional; /* a choice */
    bool has_gaps;    /* a permutation */
    LIST(const struct pattern *) parts;
    union {
        struct {
            uint64_t hash;
            struct slice word;
            unsigned letters;
        };
        struct {
            const char *name, *tag; /* of a capture; an entity's name starts with @ */
        };
        struct {
            float scale, bonus;
        };
        const struct forms *forms;
        word_class *class;
        const struct span_regex *regex;
        const struct dictionary *dictionary;
        const json *value;
    };
};

struct place {
    const char *file;
    unsigned line;
};

/* Gives errors that have no file this place. Passes NULL through. */
struct error *place_errors(struct error *errors, struct place place);

struct definition {
    const char *text; /* compiled when it is first used */
    struct place place;
    const struct pattern *built; /* instead of text */
};

struct grammar {
    struct arena *arena;
    const struct grammar *base; /* only read, so that each thread can compile a script's patterns over it */
    struct map *definitions;    /* "Name", "@entity" */
    struct map *dictionaries;
    struct map *compiled;
    unsigned pattern_count, nesting;
    struct error *errors, *advice;
};

/* base may be NULL. */
struct grammar *grammar_new(struct arena *arena, const struct grammar *base);

/* Faults go to grammar->errors, and the result then matches nothing. */
const struct pattern *grammar_compile(struct grammar *grammar, const char *text, struct place place);

/* The same for a definition. NULL if there is none. */
const struct pattern *grammar_find(struct grammar *grammar, const char *name);

struct pattern *pattern_new(struct grammar *grammar, enum pattern_kind kind);
void pattern_add(struct grammar *grammar, struct pattern *whole, const struct pattern *part);

/* As "pattern:value". */
const struct pattern *pattern_with_value(struct grammar *grammar, const struct pattern *pattern, const json *value);
