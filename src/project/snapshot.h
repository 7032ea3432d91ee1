/* A project, compiled. A snapshot never changes; an edit makes a new one, which shares the resources that it left
 * alone. */
#pragma once
#include "base/map.h"
#include "project/shapes.h"
#include "store/vault.h"

#include <stdatomic.h>

struct dependency {
    const struct type_shapes *type;
    const char *name;
    struct resource *required; /* held; NULL where the other's configuration was only read */
    const char *fingerprint;   /* of the configuration that was read; NULL where there was none */
};

struct resource {
    struct arena *arena;
    atomic_size_t references;
    const struct type_shapes *type;
    const char *name;
    int64_t version;         /* 0 until it is stored */
    const json *stored;      /* the configuration, with its secrets sealed */
    const char *fingerprint; /* equal for equal configurations, secrets included */
    const void *compiled;    /* NULL if it has errors */
    struct error *errors, *advice;
    LIST(struct dependency) dependencies;
};

struct snapshot {
    struct catalog catalog, draft_catalog;
    struct arena *arena;
    size_t references;
    const struct shapes *shapes;
    struct map *resources; /* for each type, in the order of shapes: names to resources */
    int64_t revision;
    struct map keys_by_digest, keys_by_id;
    struct map users_by_id, users_by_login, ended_sessions;
};

/* Counted on the loop only, where the last unref also closes whatever the resources had opened. Accepts NULL. */
void snapshot_ref(struct snapshot *snapshot);
void snapshot_unref(struct snapshot *snapshot);

struct map *snapshot_resources(const struct snapshot *snapshot, const struct type_shapes *type);
struct resource *snapshot_find(const struct snapshot *snapshot, const struct type_shapes *type, const char *name);

/* The configuration as it may be shown. */
json *resource_view(struct arena *arena, const struct type_shapes *type, const json *stored, bool shows_env);

/* "/tools/orders": where the resource stands in a project file. */
const char *resource_pointer(struct arena *arena, const struct type_shapes *type, const char *name);

struct edit {
    const struct type_shapes *type;
    const char *name;
    const json *config; /* NULL deletes */
    bool is_from_store;
    int64_t version;        /* of one from the store; and set for the others when they are stored */
    const json *env_names;  /* see secrets.h */
    const char *local_path; /* of a file that is used where it lies */
    bool changed;           /* set by the build: false where it equals what was there */
};

struct edits {
    LIST(struct edit) list;
};

struct build {
    const struct shapes *shapes;
    const struct vault *vault;
    const char *folder; /* the store's, where the files are */
    const struct networks *confinement;
    const struct snapshot *base; /* may be NULL */
    struct edits edits;
    bool tolerates_missing_secrets;
    bool is_saving; /* and not loading, checking or trying */

    /* Results. They point into the project, as resource_pointer does. */
    struct error *errors; /* of resources that were edited, or that an edit broke */
    struct error *advice;
};

/* May take long, and is safe on a worker. Always gives a snapshot, in which faulty resources are not to be found. */
struct snapshot *snapshot_build(struct arena *arena, struct build *build);
