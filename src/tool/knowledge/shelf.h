/* Holds a tool's newest edition on this node, and reads the next while that one answers. */
#pragma once
#include "store/store.h"
#include "tool/knowledge/edition.h"
#include "tool/knowledge/settings.h"

struct shelf_waiter {
    /* Once. The edition is borrowed, and NULL if none could be read. */
    void (*on_edition)(struct shelf_waiter *waiter, struct edition *edition);
    struct shelf *shelf;
    TAILQ_ENTRY(shelf_waiter) link;
};

struct shelf {
    char *tool, *embedder;
    bool is_built_in;
    const struct tool_runtime *runtime;
    struct edition *edition; /* NULL until the first is read */
    TAILQ_HEAD(, shelf_waiter) waiters;

    enum { SHELF_CURRENT, SHELF_RESTING, SHELF_READING, SHELF_READING_STALE, SHELF_CLOSING } state;
    int64_t rests_until_ms;
    struct timer timer;
};

struct shelf *shelf_open(const struct tool_runtime *runtime, const char *tool);
void shelf_close(struct shelf *shelf);

/* Reads an edition unless it has one, or is reading one, for this embedder. */
void shelf_use_embedder(struct shelf *shelf, const struct knowledge_settings *settings);

/* The store's passages have changed. */
void shelf_reload(struct shelf *shelf);

bool shelf_holds(const struct shelf *shelf, const char *document, const char *version);

/* Calls back at once if it has an edition, and else when the first has been read. */
void shelf_wait(struct shelf *shelf, struct shelf_waiter *waiter);
void shelf_cancel_wait(struct shelf_waiter *waiter); /* accepts one that is over */
