/* The HTTP API. */
#pragma once
#include "archive/indexer.h"
#include "call/voice.h"
#include "conversation/dialog.h"
#include "hooks/outbox.h"
#include "project/project.h"
#include "store/rows/workspace_rows.h"

struct api;

struct workspace {
    struct api *api; /* NULL while it is not open */
};

struct workspace_waiter {
    void (*on_caught_up)(struct workspace_waiter *waiter);
    TAILQ_ENTRY(workspace_waiter) link;
};

/* The workspaces beside the default one. */
struct workspace_directory {
    struct map by_id, by_handle;
    /* Calls back once this node has acted on what the store lists by now. */
    void (*catch_up)(struct workspace_directory *directory, struct workspace_waiter *waiter);
};

/* All are borrowed. */
struct api_options {
    const char *listen;
    const char *owner_key; /* if set, the only owner's key; a stored one is then not accepted */
    size_t max_requests;   /* at once; 0 for as many as the connections allow */
    bool logs_requests;
    struct workspace_directory *directory;

    /* Each workspace has its own of these. */
    const struct workspace_row *workspace;
    const struct tool_runtime *runtime;
    struct project *project;
    struct dialog *dialog;
    struct outbox *outbox;
    struct indexer *indexer;
    struct channels *channels;
    struct voice *voice;
    struct telephone *telephone;
};

[[nodiscard]] struct error *api_start(struct arena *arena, const struct api_options *options, struct api **out);

/* Serves another workspace on home's address. Of the functions below, only the last two are for it. */
struct api *api_for_workspace(struct api *home, const struct api_options *options);

const char *api_address(const struct api *api);
void api_stop_accepting(struct api *api);

/* Disconnects every client, and waits at most this long for the requests under way. False if some are left. */
bool api_disconnect(struct api *api, int64_t timeout_ms);

/* Likewise, for as long as they take. Accepts NULL. */
void api_free(struct api *api);
