/* What bound.h asks for, on MySQL and MariaDB, which also read "7abc" as 7. */
#pragma once
#include "tool/sql/session.h"

/* Replaces *values with a copy in which each bound one has the type that is compared exactly, or refuses it. */
[[nodiscard]] struct error *mysql_settle_bound(struct sql_session *session, const struct sql_query *query,
                                               const json **values);

/* A placeholder for text that equals only the same characters, whatever the column's collation. */
const char *mysql_exact_placeholder(struct sql_session *session);
