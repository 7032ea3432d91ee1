#include "tool/duckdb/protocol.h"

#include "base/shipped.h"

#include <stdlib.h>

struct error *duckdb_start_worker(struct arena *arena, const json *job, int file, size_t max_answer_bytes,
                                  struct child **out)
{
    /* The folder also holds the newer C++ runtime that DuckDB was built with. */
    const char *folder = getenv("BESEDA_DUCKDB_FOLDER");
    const struct child_options options = {.name = "a DuckDB worker",
                                          .command = DUCKDB_WORKER_COMMAND,
                                          .argument = json_print(arena, job).data,
                                          .library_folder = folder ? folder : shipped_path(arena, "duckdb"),
                                          .file = file,
                                          .max_message_bytes = max_answer_bytes};
    return child_start(arena, &options, out);
}

struct error *duckdb_read_answer(struct arena *arena, struct slice message, json **out)
{
    *out = NULL;
    struct error *error = json_parse(arena, message, JSON_LENIENT, out);
    if (error)
        return error_new(arena, ERROR_BAD_REPLY, "the result cannot be read: %s", error->message);
    const json *failure = json_get(*out, "error");
    if (!failure)
        return NULL;
    error = error_new(arena, error_code_from_name(json_to_text(arena, json_get(failure, "code")).data), "%s",
                      json_to_text(arena, json_get(failure, "message")).data);
    return json_get_text(failure, "pointer") ? error_under(arena, error, json_get_text(failure, "pointer")) : error;
}
