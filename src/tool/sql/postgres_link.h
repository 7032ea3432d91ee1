/* libpq in pipeline mode, where every wait can be interrupted and a whole transaction takes one round trip. */
#pragma once
#include "tool/sql/postgres_values.h"
#include "tool/sql/session.h"

#include <libpq-fe.h>

struct postgres_known_type {
    Oid oid;
    struct postgres_type type;
};

struct postgres_link {
    struct arena *arena;
    PGconn *client;
    bool is_superuser;
    const char *settings; /* a statement that sets up each transaction */
    LIST(struct postgres_known_type) types;
    bool *knows_types_of; /* by the index of a query */
};

[[nodiscard]] struct error *postgres_connect(struct sql_session *session, const char *address);
void postgres_close(struct sql_session *session);

/* What one read-only transaction does. */
struct postgres_exchange {
    const struct postgres_statement *statement;
    bool only_describes;
    /* Gets the description; or each row in a result of its own, and then one with none. False wants no more. */
    bool (*on_result)(struct sql_session *session, void *user, const PGresult *result);
    void *user;

    char state[sizeof "42601"]; /* the SQLSTATE of an error */
};

[[nodiscard]] struct error *postgres_exchange(struct sql_session *session, struct postgres_exchange *exchange);
