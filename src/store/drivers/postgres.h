/* What the PostgreSQL driver has beyond a driver's part. Private to this folder. */
#pragma once
#include "store/drivers/database.h"

#include <libpq-fe.h>

/* Several stores may share a database, each in its own schema, so locks and channels are named after the schema. */
#define POSTGRES_SCHEMA_NUMBER "current_schema()::regnamespace::oid::bigint"
#define POSTGRES_CHANNEL "'beseda_' || " POSTGRES_SCHEMA_NUMBER

/* Blocks. *out is in pipeline mode. */
[[nodiscard]] struct error *postgres_connect_store(struct arena *arena, const struct database_address *address,
                                                   enum database_access access, PGconn **out);

/* Of a result, or with none of the connection. It has only the first line: the others may quote a row. */
[[gnu::returns_nonnull]] struct error *postgres_error(struct arena *arena, PGconn *client, const PGresult *result);

/* ?1 becomes $1, or NULL where its value is. */
char *postgres_statement(struct arena *arena, const char *sql, const struct sql_value *values);
/* Gives a migration's types PostgreSQL's names. */
char *postgres_script(struct arena *arena, const char *script);

PGconn *postgres_client(struct database *database);

void postgres_notify(struct transaction *transaction, const struct notice *notice);
