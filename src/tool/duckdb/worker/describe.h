#pragma once
#include "base/json.h"
#include "tool/duckdb/worker/library.h"

/*
 * Sets the answer's "tables" to what the model is told: tables, columns and a few values, or as much of that as fits.
 * With reads_all it reads every value, which finds a damaged block.
 */
[[nodiscard]] struct error *describe_database(struct arena *arena, struct duck_connection *connection, bool reads_all,
                                              json *answer);
