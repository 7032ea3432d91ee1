/* Conversations: an append-only log of events each, and one row of state that commits with them. */
#pragma once
#include "store/sql.h"

struct conversation_row {
    const char *id, *entry_agent, *agent, *customer_id;
    bool is_ended, is_running;
    int64_t last_seq, context_seq, created_at, updated_at;

    /* In an append, a state with NULL data leaves these three as they are. */
    struct slice state;          /* JSON */
    int64_t wake_at;             /* 0 for no timer */
    const char *operator_status; /* NULL, "requested" or "active" */
};

struct event_row {
    int64_t seq, created_at;
    const char *type, *request_key;
    struct slice data; /* JSON */
};

struct event_rows {
    LIST(struct event_row) list;
    bool has_more;
};

/* Fails the transaction with ERROR_NOT_FOUND where there is none. */
void conversations_get(struct transaction *transaction, const char *id, struct conversation_row *out);

/*
 * Writes the row and its new events. previous_seq is the last_seq that the writer believes to be stored, 0 for a new
 * conversation. If it is wrong, another writer has been here, and the transaction fails with
 * ERROR_VERSION_MISMATCH: this is the fence. A running turn is marked as this node's.
 */
void conversations_append(struct transaction *transaction, const struct conversation_row *row, int64_t previous_seq,
                          const struct event_row *events, size_t count);

/* Replaces the data of the stored event with this seq. */
void conversations_amend_event(struct transaction *transaction, const char *id, const struct event_row *event);

void conversations_erase(struct transaction *transaction, const char *id);

struct event_filter {
    int64_t after_seq;
    const char *type; /* NULL for all */
    const char *other_types[2];
    size_t max_count, max_bytes; /* 0 for no limit; one event is returned whatever its size */
    bool newest_first;
};
struct event_rows conversations_events(struct transaction *transaction, const char *id, struct event_filter filter);

/* The event that was appended with this key; its seq is 0 where there is none. */
struct event_row conversations_find_request(struct transaction *transaction, const char *id, const char *request_key);

/* The newest conversation in which an event was appended with this key since that time, or NULL. */
const char *conversations_find_by_request(struct transaction *transaction, const char *request_key, int64_t since);

struct conversation_filter {
    const char *customer_id, *operator_status; /* exactly one of them */
    const char *before_id;                     /* may be NULL */
    const char *entry_agents;                  /* NULL, or names between commas: ",a,b," */
    size_t max_count;
};
struct conversation_rows {
    LIST(struct conversation_row) list;
};

/* Newest first. */
struct conversation_rows conversations_list(struct transaction *transaction, const struct conversation_filter *filter);

/* Whether its turn runs on another node, whose lease still holds. */
bool conversations_is_held_elsewhere(struct transaction *transaction, const struct conversation_row *row);

/* The ids of those with an open turn that is not held elsewhere. */
struct sql_names conversations_list_unheld(struct transaction *transaction);

/* Marks it as on a call of this node, or on none. */
void conversations_mark_call(struct transaction *transaction, const char *id, bool is_on_call);

/* The ids of those that are marked as on a call of this node, or of one that has gone. */
struct sql_names conversations_list_unheld_calls(struct transaction *transaction);

/* From now on each append and its erasure publish its id to the nodes that did not make them. For PostgreSQL. */
#define CONVERSATION_CHANGED "conversation.changed"
void conversations_watch(struct transaction *transaction, const char *id);

/* One that is not watched is never due as idle. */
void conversations_watch_idleness(struct transaction *transaction, const char *id, bool is_watched);

struct conversations_due {
    LIST(const char *) ids;
    int64_t next_wake_at, oldest_activity_at; /* of all that have not ended; INT64_MAX where there is none */
};

/* Those whose timer is due, and those that have had no event since idle_since; up to max_count of each. A write. */
struct conversations_due conversations_find_due(struct transaction *transaction, int64_t now, int64_t idle_since,
                                                int64_t max_count);

/* From now on conversations_list_earlier finds it by this number too. */
void conversations_remember_caller(struct transaction *transaction, const char *id, const char *phone_number);

/* Those before this one of the customer, or of the number and no other customer. Either may be NULL. Newest first. */
struct conversation_rows conversations_list_earlier(struct transaction *transaction, const char *id,
                                                    const char *customer_id, const char *phone_number,
                                                    size_t max_count);
