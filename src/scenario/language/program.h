/* A JAICP project, read and compiled. It never changes afterwards. */
#pragma once
#include "scenario/pattern/classifier.h"
#include "scenario/pattern/sieve.h"

enum { PROGRAM_MAX_FILE_BYTES = 16 * 1024 * 1024, PROGRAM_MAX_DEPTH = 50 };

/* Where a project's files come from. Names are relative to the folder of chatbot.yaml. */
struct sources {
    /* A missing file is ERROR_NOT_FOUND. */
    struct error *(*read)(const struct sources *sources, struct arena *arena, const char *name, struct slice *out);
};

/* A state or a theme. */
struct state {
    const char *path;
    const struct state *parent;
    unsigned depth;
    bool is_modal;
    const json *description; /* {path, keepsContext, sessionResult, reactions}; NULL for a theme */
};

enum rule_kind { RULE_PATTERN, RULE_INTENT, RULE_INTENT_GROUP, RULE_EVENT };

struct rule {
    enum rule_kind kind;
    const char *text;
    const struct pattern *pattern;
    struct sieve_key key;
    const struct state *source, *target;
    bool is_global, is_only_for_source;
};

struct rules {
    LIST(struct rule) list;
};

struct intent {
    const char *path;
    unsigned first_phrase, phrase_count;
    LIST(const struct pattern *) patterns;
    bool is_example;            /* of an "e:" tag, which ranks above the project's intents */
    LIST(const char *) phrases; /* unless it is an example */
};

struct program {
    struct arena *arena;
    const json *config; /* chatbot.yaml */
    struct grammar *grammar;
    struct map *states;
    LIST(const struct state *) declared_states;
    struct rules pattern_rules, named_rules;
    LIST(struct intent) intents;
    struct classifier classifier;
    struct training *training; /* see intent_scores.h */

    /* What the scripts' side loads: {units, converters, intents, …}. See script/js/load.js. */
    json *manifest;
};

/* *out is set in any case. Errors and advice have their files and lines. */
[[nodiscard]] struct error *program_load(struct arena *arena, const struct sources *sources, struct program **out,
                                         struct error **advice);

/* As UTF-8 with LF and no byte order mark. */
[[nodiscard]] struct error *sources_read_text(const struct sources *sources, struct arena *arena, const char *name,
                                              struct slice *out);

/* "../B" from "/A/C" is "/A/B". Also for the paths of files. */
char *path_resolve(struct arena *arena, const char *base, const char *path);
