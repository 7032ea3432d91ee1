/* Compiling one resource for a snapshot that is being built. Private to this folder. */
#pragma once
#include "project/snapshot.h"

struct builder {
    struct arena *arena;
    struct build *build;
    struct snapshot *snapshot;
    struct map *plans; /* for each type: names to the edits that say what the new snapshot holds */
};

struct map *builder_plan(const struct builder *builder, const struct type_shapes *type);

/* earlier is the resource of that name in the base, or NULL. */
struct resource *resource_compile(struct builder *builder, const struct edit *edit, const struct resource *earlier);

/* Whether everything that it depends on is the same in the new snapshot. */
bool resource_is_up_to_date(const struct builder *builder, const struct resource *resource);

void resource_unref(struct resource *resource);

/* Where a stored configuration holds its struct pin. */
#define PIN_KEY "$pin"
