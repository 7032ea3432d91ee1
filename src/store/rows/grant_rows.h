/* What OAuth servers have granted to tools, sealed. */
#pragma once
#include "store/sql.h"

struct grant_row {
    const char *tool, *customer_id, *binding;
    const char *sealed;
    int64_t expires_at; /* 0 for never */
};

/* What its tokens are sealed for. */
char *grant_row_key(struct arena *arena, const struct grant_row *row);

/* Sets sealed, to NULL where there is no such row. */
void grant_rows_get(struct transaction *transaction, struct grant_row *row);

/* Also drops the rows that have expired. */
void grant_rows_put(struct transaction *transaction, const struct grant_row *row, int64_t now_ms);

/* Whatever their binding. A NULL customer_id stands for all. */
void grant_rows_erase(struct transaction *transaction, const char *tool, const char *customer_id);
