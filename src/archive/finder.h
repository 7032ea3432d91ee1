/* Finding conversations by words and filters, a page at a time. */
#pragma once
#include "archive/terms.h"
#include "base/json.h"
#include "store/rows/conversations.h"

struct finder_query {
    const json *filters;      /* a ConversationQuery; its dates and paging are not read */
    const json *entry_agents; /* NULL, or the only agents that they may have begun with */
    int64_t from, before;     /* of their start; 0 for no bound */
    const char *before_id;
    size_t max_count;
};

/* Newest first. The index must have caught up. */
struct conversation_rows finder_find(struct transaction *transaction, const struct finder_query *query);

/* {role, parts: [{text, match?}]}: the message that best matches the query, or else the user's last. May be NULL. */
json *finder_preview(struct transaction *transaction, struct term_maker *maker, const struct query_terms *query,
                     const char *conversation);
