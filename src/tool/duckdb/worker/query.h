#pragma once
#include "tool/duckdb/worker/library.h"
#include "tool/table.h"

/* Runs one SELECT, and refuses anything else. It stops when the table is full. */
[[nodiscard]] struct error *query_run(struct duck_connection *connection, const char *sql, struct table *table);
