/* A knowledge tool, compiled. */
#pragma once
#include "model/model.h"
#include "tool/kind.h"

struct knowledge_settings {
    const struct model *endpoint; /* NULL for the built-in model */
    const char *embedder;         /* a digest of whichever makes the vectors; "" where there is none */
    const char *recipe;           /* a digest of all but its content that decides a document's passages */
    LIST(const char *) urls;
    const char *ca_file;
    const struct function *lookup;
};

/* NULL for a tool of another kind, and for NULL. */
const struct knowledge_settings *knowledge_settings_of(const struct tool *tool);

/*
 * An endpoint's tool has one more document, of sentences that have nothing in common. Their vectors show how near two
 * texts are by chance, which differs much between models.
 */
#define YARDSTICK_DOCUMENT "."
