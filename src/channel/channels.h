/* One workspace's channels at work: receiving, answering and mirroring. */
#pragma once
#include "channel/errand.h"
#include "conversation/dialog.h"

struct channels;

/* From now on what is said in a messenger's conversation is queued for it. All are borrowed. */
struct channels *channels_new(const struct tool_runtime *runtime, const struct catalog_source *catalogs,
                              struct dialog *dialog);

/* Connects them, once the server listens. public_url is the owner's --public-url, or NULL; it is borrowed. */
void channels_serve(struct channels *channels, const char *public_url);

/* The project has changed. */
void channels_review(struct channels *channels);

/* Receives no more, and begins no more turns. Blocks. Accepts NULL. */
void channels_drain(struct channels *channels);

/* After the dialog has been drained. Blocks until the replies under way are settled. Accepts NULL. */
void channels_free(struct channels *channels);

/* Where the platform is to send updates; NULL where it is polled, or the server has no address. */
const char *channels_webhook_url(struct arena *arena, const struct channels *channels, const struct channel *channel);

/* All are borrowed until on_done, which runs once, later. By then the updates are on disk. answer may be NULL. */
struct webhook {
    struct arena *arena;
    const struct channel *channel;
    const char *method, *query;
    const struct headers *headers;
    struct slice body;
    void (*on_done)(void *user, const char *answer, const struct error *error);
    void *user;
};
void channels_hear(struct channels *channels, const struct webhook *webhook);
