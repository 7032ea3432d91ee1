/* The types of resource that a project may hold, each with its compiled schema. Immutable once made. */
#pragma once
#include "base/resource.h"
#include "schema/schema.h"

struct shape {
    const char *kind; /* NULL for a type without kinds */
    const json *source;
    const struct schema *schema;
};

struct type_shapes {
    const struct resource_type *type;
    LIST(struct shape) shapes;
    bool is_draft;
};

/* An agent's draft is a resource of its own, with the agent's name and fields. It is no part of a project file. */
#define DRAFT_TYPE "drafts"
#define DRAFTED_TYPE "agents"

/* In the order of compilation: a resource may require only those of earlier types. Files come first. */
struct shapes {
    LIST(struct type_shapes) types;
};

/* Its configuration is {digest, size}, made by the server from an upload. */
extern const struct resource_type file_type;

const struct shapes *shapes_new(struct arena *arena, const struct resource_type *const *types, size_t count);

const struct type_shapes *shapes_find(const struct shapes *shapes, const char *type_name);

/* The schema for this configuration. Fails where it is no object, or has no known kind. */
[[nodiscard]] struct error *shapes_select(struct arena *arena, const struct type_shapes *type, const json *config,
                                          const struct schema **out);

[[nodiscard]] struct error *shapes_check_name(struct arena *arena, const struct resource_type *type, const char *name);
