/*
 * What the turns of each user hold, across all scenarios and workspaces, and the one budget for the memory that large
 * turns claim. On the loop.
 */
#pragma once
#include "base/arena.h"

#include <sys/queue.h>

struct user_share {
    size_t running_count; /* turns that have a worker */
    size_t claimed_bytes;
    size_t references;
    char user[];
};

/* The user's one share. Each share_open needs a share_close. */
struct user_share *share_open(const char *user);
void share_close(struct user_share *share);

/* Zero it and set the fields above the line. */
struct claim {
    struct user_share *share;
    void (*on_granted)(struct claim *claim); /* perhaps at once; it must not raise or release a claim */

    size_t held_bytes, wanted_bytes;
    TAILQ_ENTRY(claim) link;
};

/* Waits until it can hold this much in all, of which no more than TURN_MAX_BYTES counts. */
void claim_raise(struct claim *claim, size_t bytes);

/* Also ends its wait. */
void claim_release(struct claim *claim);
