/* What is erased because it is old, or because its customer is. */
#pragma once
#include "store/sql.h"

/* In the order of their ids. One with a hook or a call still to come, or a callback due since then, is left. */
struct sql_names retention_find_conversations(struct transaction *transaction, int64_t ended_before,
                                              const char *after_id, int64_t max_count);

/* A resource's newest version stays, even if it records a deletion, so that its numbers never repeat. */
void retention_erase_versions(struct transaction *transaction, int64_t replaced_before);

/* The tools at which the customer has an account. */
struct sql_names customer_rows_tools(struct transaction *transaction, const char *customer_id);

/* All that is kept of a customer apart from conversations. */
void customer_rows_erase(struct transaction *transaction, const char *customer_id);
