/* What requests with an Idempotency-Key were answered. */
#pragma once
#include "store/sql.h"

struct request_reply_row {
    const char *id, *request;
    const char *reply; /* NULL while the request runs */
    bool is_node_gone; /* the one that ran it */
};

/* The row that has this id already; or else NULL, and the id is now this node's. */
struct request_reply_row *request_replies_claim(struct transaction *transaction, const char *id, const char *request);

/* A NULL reply frees the id. */
void request_replies_settle(struct transaction *transaction, const char *id, const char *reply);

/* Deletes those that are over an hour old. */
void request_replies_prune(struct transaction *transaction);
