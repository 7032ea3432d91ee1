/* The calls that users have been promised: at most one for each conversation. */
#pragma once
#include "store/sql.h"

struct callback_row {
    const char *conversation;
    int64_t due_at;
    struct slice details; /* JSON */
};

struct callback_rows {
    LIST(struct callback_row) list;
};

/* Replaces the conversation's earlier one. */
void callbacks_put(struct transaction *transaction, const struct callback_row *row);

/* The earliest first, from the one after the given row. entry_agents is as in a conversation_filter. */
struct callback_rows callbacks_list(struct transaction *transaction, const struct callback_row *after,
                                    const char *entry_agents, int64_t max_count);

/* False where there is none. */
bool callbacks_remove(struct transaction *transaction, const char *conversation);
