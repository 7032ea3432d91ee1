/* How often each subject has failed at each function that has max_failures. */
#pragma once
#include "store/sql.h"

struct failure_count {
    const char *subject, *function_name;
    int64_t failures, expires_at;
};

struct failure_counts {
    LIST(struct failure_count) list;
};

/* Adds the subject's counts that still hold to the list. */
void function_failures_read(struct transaction *transaction, const char *subject, int64_t now,
                            struct failure_counts *counts);

/* Adds change->failures, which may be negative. Only a new count takes change->expires_at. */
void function_failures_add(struct transaction *transaction, const struct failure_count *change);

void function_failures_forget_expired(struct transaction *transaction, int64_t now);
