/* What guests have used in a day: each address, and all together. */
#pragma once
#include "store/sql.h"

enum guest_measure { GUEST_TOKENS, GUEST_BYTES, GUEST_VOICE_MS, GUEST_FILE_BYTES, GUEST_MEASURE_COUNT };

#define ALL_GUESTS ""

struct guest_usage {
    const char *day, *address;
    int64_t amounts[GUEST_MEASURE_COUNT];
};

struct guest_usages {
    LIST(struct guest_usage) list;
};

/* Adds each to its row, and gives the rows in the same order. */
struct guest_usages guest_usage_add(struct transaction *transaction, const struct guest_usages *more);

/* The rows of a day, ALL_GUESTS among them, by the largest share that they have used of any of these amounts. */
struct guest_usages guest_usage_heaviest(struct transaction *transaction, const char *day,
                                         const int64_t limits[GUEST_MEASURE_COUNT], int64_t max_count);

/* The rows of ALL_GUESTS, newest first. */
struct guest_usages guest_usage_days(struct transaction *transaction, int64_t max_count);

void guest_usage_forget_addresses(struct transaction *transaction, const char *before_day);
