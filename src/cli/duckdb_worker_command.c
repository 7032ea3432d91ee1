#include "cli/command.h"
#include "tool/duckdb/protocol.h"
#include "tool/duckdb/worker/worker.h"

static int run(struct app *app, const struct arguments *arguments)
{
    worker_run(app->arena, json_parse_or_null(app->arena, slice_of(arguments->words[0])));
}

const struct command duckdb_worker_command = {
    .name = DUCKDB_WORKER_COMMAND,
    .usage = DUCKDB_WORKER_COMMAND " JOB",
    .details = "The sandboxed process that runs DuckDB. Beseda starts it itself.",
    .min_words = 1,
    .max_words = 1,
    .run = run,
};
