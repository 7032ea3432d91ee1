/* Searches an agent's documents with the user's message before the model is asked, so that one call can answer. */
#pragma once
#include "conversation/turn.h"
#include "model/model.h"

#define EVENT_PASSAGES_FOUND "passages.found"

struct passage_search {
    struct turn *turn;
    const struct model *model;
    const struct functions *functions; /* those that this conversation may use */
    const struct caller *caller;
    bool is_for_draft;
    /* Runs once, later, when what was found is logged; not if the turn is freed first. */
    void (*on_done)(void *user);
    void *user;
};

struct passage_lookup;

/* NULL, and no callback, where there is nothing to search in or to search for. */
struct passage_lookup *passages_look_up(const struct passage_search *search);

/* It then ends soon, with nothing found. */
void passages_interrupt(struct passage_lookup *lookup);

/* What the model reads after the user's message, from the data of the event. */
const char *passages_for_model(struct arena *arena, const json *found);

/* [{source, page?}] of the passages of this turn that a reply seems to draw on, or NULL if it was given none. */
json *passages_sources(const struct turn *turn, const struct functions *functions, struct slice reply);
