/* What the readers of a project's parts share. Private to this folder. */
#pragma once
#include "scenario/language/outline.h"
#include "scenario/language/program.h"

/* A trigger waits until every pattern and state has been declared. */
struct trigger {
    struct entry entry;
    const struct state *owner;
};

/* A path that a reaction leads to. */
struct destination {
    const char *path;
    struct place place;
};

struct loader {
    struct arena *arena;
    struct program *program;
    const struct sources *sources;
    struct findings findings;
    struct map *loaded_files;
    unsigned require_depth;
    LIST(const char *) pattern_names;
    LIST(struct trigger) triggers;
    LIST(struct destination) destinations;
};

/* states.c */
void loader_read_theme(struct loader *loader, const struct entry *entry);
void loader_link_states(struct loader *loader);

/* reactions.c. previous is the tag of the reaction before, or NULL. */
json *loader_read_reaction(struct loader *loader, const struct state *state, const struct entry *entry,
                           const char *previous, unsigned depth);

/* definitions.c. A library's definitions give way to the project's. */
void loader_read_patterns(struct loader *loader, struct block block, bool is_library);

/* csv.c. Returns the rows. parameters are those of its require. */
json *loader_read_csv(struct loader *loader, const char *file, struct slice text, const json *parameters);

/* nlu.c */
void loader_read_nlu(struct loader *loader);

/* {file, line}, for the manifest. */
json *loader_new_item(struct loader *loader, struct place place);

/* Code to run once, when the project loads. */
void loader_add_script(struct loader *loader, const char *code, struct place place);
