/* Opens a worker's database and closes the sandbox around it. */
#pragma once
#include "base/json.h"
#include "tool/duckdb/worker/library.h"

struct session {
    struct duck_database *database;
    struct duck_connection *connection;
};

/* The worker's file, as the DuckDB database that it is. */
[[nodiscard]] struct error *session_open(struct arena *arena, const json *job, struct session *out);

/* Checks the worker's file, converts it to the job's output unless it is a database, and describes it in answer. */
[[nodiscard]] struct error *session_prepare(struct arena *arena, const json *job, json *answer);
