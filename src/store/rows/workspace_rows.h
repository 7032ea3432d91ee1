/* The workspaces beside the default one. A removed one keeps its row, from which each node learns to clear it away. */
#pragma once
#include "base/json.h"
#include "store/store.h"

#define WORKSPACES_TOPIC "workspaces"
#define WORKSPACE_MARK "~"

struct workspace_row {
    const char *id;
    const char *handle; /* NULL once it is removed */
    const char *name;
    const json *networks; /* NULL once what it held is erased */
    int64_t created_at;
};

struct workspace_rows {
    LIST(struct workspace_row) list;
};

/* In the order of their handles, with the removed ones. */
struct workspace_rows workspace_rows_list(struct transaction *transaction);

/* Fails the transaction if there is none. */
struct workspace_row workspace_rows_find(struct transaction *transaction, const char *handle);

/* Grows with each change of the list. */
int64_t workspace_rows_revision(struct transaction *transaction);

/* Adds or changes it, and tells every node. */
void workspace_rows_put(struct transaction *transaction, const struct workspace_row *row);

/*
 * Erases a part of what the transaction's workspace holds, small enough to delay nobody. Begin at the place "". Returns
 * the place to go on from, or NULL once nothing is left.
 */
const char *workspace_rows_erase_some(struct transaction *transaction, const char *place);

/* The text as it is for the default workspace. For another, it ends with WORKSPACE_MARK and that one's id. */
const char *workspace_marked(struct arena *arena, const struct store *store, const char *text);
