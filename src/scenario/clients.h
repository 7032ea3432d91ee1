/* The stored $client of a known customer. */
#pragma once
#include "store/sql.h"

struct client_row {
    const char *scenario, *customer_id;
    struct slice data; /* JSON; empty where nothing is stored */
};

/* Each takes a struct client_row, as a store job's run does. */
void client_read(struct transaction *transaction, void *row);
void client_write(struct transaction *transaction, void *row);
