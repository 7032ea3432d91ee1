#include "tool/duckdb/dataset.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/token.h"
#include "document/spreadsheet.h"
#include "tool/duckdb/protocol.h"
#include "tool/duckdb/workbook.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PREPARE_TIMEOUT_MS = 10 * MINUTE_MS, PREPARE_MEMORY_MB = 2048, MAX_ANSWER_BYTES = 1024 * 1024, KEY_DIGITS = 16 };

/* Raise it when the same file would be read differently, so that no older conversion is used. */
enum { CSV_READER_REVISION = 2 };

struct preparation {
    struct arena *arena;
    const struct project_file *file;
    int source;
    json *job;
    const char *folder, *database_path, *answer_path;
};

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

static struct error *open_until_freed(struct arena *arena, const char *path, int *out)
{
    int *descriptor = ARENA_NEW(arena, int);
    *out = *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (*out < 0)
        return file_error(arena, "read", path);
    arena_on_free(arena, close_descriptor, descriptor);
    return NULL;
}

static struct error *await_answer(struct arena *arena, struct child *worker, json **out)
{
    struct slice message;
    struct child_ending ending;
    child_limit_silence(worker, PREPARE_TIMEOUT_MS);
    if (child_await(worker, &message, &ending))
        return duckdb_read_answer(arena, message, out);
    if (ending.cause != CHILD_SILENT)
        return error_new(arena, ERROR_INVALID, "DuckDB crashed on it; it is damaged, or needs too much memory");
    return error_new(arena, ERROR_INVALID, "it was not read within %s; make it smaller",
                     duration_format(arena, PREPARE_TIMEOUT_MS));
}

/* Empties the folder of all but the names that start with kept, which may be NULL. */
static void remove_others(struct arena *arena, const char *folder, const char *kept)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_type != DT_DIR && !(kept && text_starts_with(entry->d_name, kept)))
            unlink(text_format(arena, "%s/%s", folder, entry->d_name));
    closedir(listing);
}

static struct error *start_worker(const struct preparation *preparation, struct child **out)
{
    struct arena *arena = preparation->arena;
    char start[4] = "";
    if (pread(preparation->source, start, sizeof start, 0) < 0 ||
        !spreadsheet_is_likely((struct slice){start, sizeof start}))
        return duckdb_start_worker(arena, preparation->job, preparation->source, MAX_ANSWER_BYTES, out);
    int text = -1;
    struct error *error = workbook_to_text(arena, preparation->file, preparation->job,
                                           json_set_array(arena, preparation->job, "notes"), &text);
    error = error ? error : duckdb_start_worker(arena, preparation->job, text, MAX_ANSWER_BYTES, out);
    if (text >= 0)
        close(text);
    return error;
}

static struct error *run_worker(const struct preparation *preparation, json **answer)
{
    struct arena *arena = preparation->arena;
    const char *output = text_format(arena, "%s/%s", preparation->folder, token_new_id(arena, "unfinished-"));
    json_set_text(arena, preparation->job, "output", output);
    struct child *worker;
    struct error *error = start_worker(preparation, &worker);
    if (error)
        return error;
    error = await_answer(arena, worker, answer);
    child_end(worker);
    if (!error && json_is_true(json_get(*answer, "is_converted")) && rename(output, preparation->database_path))
        error = file_error(arena, "write", preparation->database_path);
    unlink(output);
    return error;
}

/* The answer is written last, so where it is found the database is whole. */
static struct error *prepare_once(const struct preparation *preparation, json **answer)
{
    struct arena *arena = preparation->arena;
    struct slice kept;
    if (!file_read(arena, preparation->answer_path, MAX_ANSWER_BYTES, &kept) &&
        (*answer = json_parse_or_null(arena, kept)) &&
        (!json_is_true(json_get(*answer, "is_converted")) || !access(preparation->database_path, R_OK)))
        return NULL;
    struct error *error = file_make_folder(arena, preparation->folder);
    if (error || (error = run_worker(preparation, answer)))
        return error;
    remove_others(arena, preparation->folder, preparation->file->digest);
    return file_write(arena, preparation->answer_path, json_print(arena, *answer));
}

static json *new_job(struct arena *arena, const struct project_file *file, const json *config)
{
    static const char *const settings[] = {"encoding",   "delimiter",    "header_line", "decimal",
                                           "date_order", "text_columns", "null_values", "sheets"};
    json *job = json_new_object(arena);
    json_set_text(arena, job, "job", "prepare");
    json_set_text(arena, job, "version", BESEDA_VERSION);
    json_set_integer(arena, job, "reader", CSV_READER_REVISION);
    json_set_text(arena, job, "name", file->name);
    /* DuckDB holds 120,000 rows at a time, however long they are. */
    json_set_integer(arena, job, "memory_mb", PREPARE_MEMORY_MB + file->size / (1024 * 1024));
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        json_set(arena, job, settings[i], json_get(config, settings[i]));
    return job;
}

static struct error *choose_paths(struct preparation *preparation)
{
    struct arena *arena = preparation->arena;
    const struct project_file *file = preparation->file;
    if (file->cache_folder) {
        preparation->folder = text_format(arena, "%s/duckdb/%.*s", file->cache_folder, KEY_DIGITS,
                                          token_sha256(arena, slice_of(file->name)));
    } else {
        const char *temporary = getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
        if (!(preparation->folder = mkdtemp(text_format(arena, "%s/beseda-XXXXXX", temporary))))
            return file_error(arena, "make a folder in", temporary);
    }
    const char *stem = text_format(arena, "%s/%s-%.*s", preparation->folder, file->digest, KEY_DIGITS,
                                   token_sha256(arena, json_print(arena, preparation->job)));
    preparation->database_path = text_format(arena, "%s.duckdb", stem);
    preparation->answer_path = text_format(arena, "%s.json", stem);
    return NULL;
}

struct error *dataset_open(struct compilation *compilation, const struct project_file *file, const json *config,
                           struct dataset *out)
{
    struct arena *arena = compilation->arena;
    struct preparation preparation = {.arena = arena, .file = file, .job = new_job(arena, file, config)};
    struct error *error = open_until_freed(arena, file->path, &preparation.source);
    if (error || (error = choose_paths(&preparation)))
        return error;
    json *answer = NULL;
    error = prepare_once(&preparation, &answer);
    /* What an earlier version accepted without a doubt must not vanish at an upgrade. */
    if (error && compilation->pin.is_due && file->was_stored) {
        json_set_boolean(arena, preparation.job, "is_in_use", true);
        if (!(error = choose_paths(&preparation)))
            error = prepare_once(&preparation, &answer);
    }
    *out = (struct dataset){preparation.source, json_get_text(answer, "tables"),
                            json_is_true(json_get(answer, "is_text"))};
    if (!error && json_is_true(json_get(answer, "is_converted")))
        error = open_until_freed(arena, preparation.database_path, &out->database);
    if (!file->cache_folder)
        remove_others(arena, preparation.folder, NULL);
    rmdir(preparation.folder); /* only if it is empty */
    JSON_EACH (note, json_get(answer, "advice"))
        error_append(&compilation->advice,
                     error_new(arena, ERROR_INVALID, "%s: %s", file->name, json_to_text(arena, note.value).data));
    return error_prefix(arena, error, "%s", file->name);
}

struct error *dataset_check_unused(struct compilation *compilation, const struct project_file *file)
{
    static const char *const extensions[] = {".duckdb", ".ddb", ".parquet", ".csv", ".tsv"};
    const char *extension = strrchr(file->name, '.');
    bool holds_tables = false;
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++)
        holds_tables |= !strcasecmp(extension, extensions[i]);
    struct dataset dataset = {0};
    struct error *error = holds_tables ? dataset_open(compilation, file, NULL, &dataset) : NULL;
    /* A tool's settings can be saved only after its file, and a scenario's dictionary need not be a table at all. */
    return error && (*error->pointer || dataset.is_text) ? NULL : error;
}
