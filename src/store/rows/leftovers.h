/* Uploads and caches that nothing needs any more. */
#pragma once
#include "store/sql.h"

struct leftovers {
    int64_t freed_bytes;
    struct sql_names in_database; /* digests, for leftovers_erase */
};

/*
 * Removes uploads that no version of a resource names, and caches of files that are not current. What was written in
 * the last hour stays, since its version may be on its way. It only reads the database.
 */
struct leftovers leftovers_remove(struct transaction *transaction, const char *folder, int64_t now_ms);

/* A write. One that has been saved again meanwhile stays. */
void leftovers_erase(struct transaction *transaction, const struct leftovers *leftovers, int64_t now_ms);
