/* The lines that are in use. They keep a trunk's limit across nodes, and tell what a node that died was carrying. */
#pragma once
#include "store/sql.h"

struct line_row {
    const char *id, *trunk, *call, *conversation;
};

struct line_rows {
    LIST(struct line_row) list;
};

int64_t phone_lines_count(struct transaction *transaction, const char *trunk);
int64_t phone_lines_count_queued(struct transaction *transaction, const char *trunk); /* those of the queue's calls */

/* For the transaction's node. */
void phone_lines_add(struct transaction *transaction, const struct line_row *row);

/* These return false if the line is no longer there. */
bool phone_lines_set_conversation(struct transaction *transaction, const struct line_row *row);
bool phone_lines_remove(struct transaction *transaction, const char *id);

/* Those whose node is gone. */
struct line_rows phone_lines_orphaned(struct transaction *transaction);
