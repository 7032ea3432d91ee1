/* What the parts of this folder share. */
#pragma once
#include "base/map.h"
#include "tool/knowledge/knowledge.h"
#include "tool/knowledge/settings.h"
#include "work/queue.h"

struct knowledge {
    const struct tool_runtime *runtime;
    const struct catalog_source *catalogs;
    struct work_queue *queue;
    struct workers *readers, *embedders;
    struct map shelves; /* by the tool's name */
    struct subscription changed, due;
    struct plan *plan;
};

/* Of the two together, in 32 digits. */
const char *short_digest(struct arena *arena, const char *first, struct slice second);

/* What a document's row must hold as "wanted", by the project. file is NULL for a page. */
const char *knowledge_wanted(struct arena *arena, const struct knowledge_settings *settings,
                             const struct project_file *file);

const struct tool *knowledge_find_tool(const struct knowledge *knowledge, const char *name);
