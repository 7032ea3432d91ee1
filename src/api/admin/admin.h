/* What the admin routes share: the resource that a path names, and changing it. */
#pragma once
#include "api/core/route.h"

struct admin_request {
    struct request *request;
    const struct type_shapes *type;
    const char *name;
    struct change change;
    void (*on_changed)(struct admin_request *admin, struct snapshot *snapshot);
    /* Optional. Sees the newest snapshot once the preconditions hold, and may refuse or add edits. May run again. */
    struct error *(*prepare)(struct admin_request *admin, const struct snapshot *current);
    void *state; /* the handler's own */
};

/* Reads {type} and {name}; type_name stands in for a path without {type}. On failure it answers, and returns NULL. */
struct admin_request *admin_begin(struct request *request, const char *type_name);

/* The agent that the request's draft is of, or NULL. */
const struct resource *admin_drafted(const struct admin_request *admin, const struct snapshot *snapshot);

/* Likewise answers 404 and returns NULL. */
const struct resource *admin_find(struct admin_request *admin);

/*
 * Puts the resource, or deletes it if config is NULL, honouring If-Match and If-None-Match. Faults are answered here;
 * otherwise on_changed runs, with a borrowed snapshot. Set change.is_trial first to store nothing.
 */
void admin_change(struct admin_request *admin, const json *config, bool is_from_store,
                  void (*on_changed)(struct admin_request *admin, struct snapshot *snapshot));

/* The stored configuration of the path's {version}. Without one it fails the transaction, and returns NULL. */
json *admin_read_version(struct transaction *transaction, const struct admin_request *admin);

void admin_reply_with(struct request *request, const struct resource *resource);

/* An on_changed that answers with the resource as it now is. */
void admin_reply_with_resource(struct admin_request *admin, struct snapshot *snapshot);

/* [{"code", "message", "pointer"?}] */
json *admin_list_errors(struct arena *arena, const struct error *errors);
