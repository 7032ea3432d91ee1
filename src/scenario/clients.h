/*
 * The stored $client of a known customer. One turn has it at a time, on all nodes, from before its scripts run until
 * what they made of it is on disk. Running a turn again, or merging, could not keep both of two increments.
 */
#pragma once
#include "conversation/turn.h"

/* Zero it and set the fields above the line. It must live in the turn's arena. */
struct client_lease {
    struct turn *turn; /* has been accepted */
    const char *scenario;
    const char *customer_id; /* as client_owner gives it */
    /* Once, later. After an error the turn does not have it, and ERROR_CANCELLED comes of client_abandon. */
    void (*on_acquired)(void *user, const json *client, const struct error *error);
    void *user;

    enum { LEASE_IDLE, LEASE_WAITING, LEASE_LOADING, LEASE_HELD } state;
    bool is_abandoned;
    struct client_queue *queue;
    struct timer retry;
    int64_t retry_ms;
    struct store_job job;
    const char *token; /* NULL where no other node shares the store */
    struct slice data; /* JSON; NULL while another node has it */
    TAILQ_ENTRY(client_lease) link;
};

/* The customer, or else "tel:" and a trusted number; or NULL. */
const char *client_owner(struct turn *turn);

void client_acquire(struct client_lease *lease);

/* Ends the wait, if there is one. */
void client_abandon(struct client_lease *lease);

/* Stores client with the turn's next commit, and then lets the next turn in. Does nothing unless it is held. */
void client_release(struct client_lease *lease, const json *client);
