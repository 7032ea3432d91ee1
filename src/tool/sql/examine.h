/* What the owner is told about a database: on saving its queries, and on testing its connection. These block. */
#pragma once
#include "tool/sql/session.h"

/* Returns the queries that the database rejects. Being unable to ask it is only advice. */
[[nodiscard]] struct error *sql_examine_on_save(struct arena *arena, const struct sql_database *database,
                                                struct error **advice);

/* Connects afresh and prepares every query. *out is {"server", "tls", "can_write", "advice"}. */
[[nodiscard]] struct error *sql_examine_connection(struct sql_session *session, const json **out);
