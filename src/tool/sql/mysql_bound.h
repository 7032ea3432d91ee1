/* A bound value decides whose rows a query returns, and MySQL would match it loosely: 7 with "007", "7abc" with 7. */
#pragma once
#include "tool/sql/session.h"

/* Replaces *values with a copy in which each bound one has the type that is compared exactly, or refuses it. */
[[nodiscard]] struct error *mysql_settle_bound(struct sql_session *session, const struct sql_query *query,
                                               const json **values);
