/* Copying between two databases of any kind. Private to this folder. */
#pragma once
#include "store/drivers/database.h"

/*
 * Gives an empty database the other's format and rows, but for one table, which may be NULL, and then migrates it.
 * Returns the count of rows. A failure is left in the transaction that met it.
 */
int64_t copy_store(struct transaction *from, struct transaction *to, const char *skipped_table);
