/*
 * What the server and a DuckDB worker say to each other. A worker is started with a job and one open file.
 *
 * A "prepare" job answers once, with {tables, is_converted, is_text, advice}. A "serve" job answers {} when it is
 * ready, and then {result} to each {sql}. Any answer may have {error}, and one that has is_last is the worker's last.
 */
#pragma once
#include "process/child.h"

#define DUCKDB_WORKER_COMMAND "duckdb-worker"

/* The worker dies with the calling thread. */
[[nodiscard]] struct error *duckdb_start_worker(struct arena *arena, const json *job, int file, size_t max_answer_bytes,
                                                struct child **out);

/* *out is NULL only where the worker cannot be understood. */
[[nodiscard]] struct error *duckdb_read_answer(struct arena *arena, struct slice message, json **out);
