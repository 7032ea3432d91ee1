#include "tool/duckdb/worker/session.h"

#include "document/csv/source.h"
#include "process/sandbox.h"
#include "process/wire.h"
#include "tool/duckdb/worker/describe.h"
#include "tool/duckdb/worker/load.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

#define MAX_CONVERTED_BYTES (32LL * 1024 * 1024 * 1024)

enum format { FORMAT_DUCKDB, FORMAT_PARQUET, FORMAT_CSV };

/* Before DuckDB starts its threads, and before it has read a byte of the file. */
static struct error *limit(struct arena *arena, const json *job, int64_t max_file_bytes)
{
    enum { SPARE_MEMORY_MB = 256 };
    const char *output = json_get_text(job, "output");
    /* It reads its share of the machine in /proc and /sys, and the C library its encodings in /usr/lib. */
    const char *const paths[] = {CHILD_FILE_PATH, output ? dirname(text_copy(arena, output)) : NULL,
                                 "/proc/self",    "/sys",
                                 "/usr/lib",      "/usr/share"};
    /* DuckDB does not count all the memory that it takes. */
    struct error *error =
        sandbox_limit(arena, 2 * json_get_integer(job, "memory_mb") + SPARE_MEMORY_MB, max_file_bytes);
    return error ? error : sandbox_confine_files(arena, paths, COUNT_OF(paths));
}

static struct error *seal(struct arena *arena, const json *job, const struct session *session)
{
    const char *zone = json_get_text(job, "timezone");
    struct error *error = duck_run(arena, session->connection,
                                   "SET GLOBAL TimeZone = %s; SET enable_external_access = false; "
                                   "SET lock_configuration = true",
                                   duck_quote(arena, zone ? zone : "UTC", '\''));
    return error ? error : sandbox_enter(arena, SANDBOX_SEALED);
}

struct error *session_open(struct arena *arena, const json *job, struct session *out)
{
    int64_t memory_mb = json_get_integer(job, "memory_mb");
    struct error *error = limit(arena, job, 0);
    if (error || (error = sandbox_enter(arena, SANDBOX_READ_FILES)) ||
        (error = duck_open(arena, CHILD_FILE_PATH, memory_mb, &out->database, &out->connection)))
        return error;
    return seal(arena, job, out);
}

/* The content decides. The name only tells a damaged file from a CSV file. */
static struct error *find_format(struct arena *arena, const char *extension, enum format *out)
{
    static const struct {
        const char *start, *problem;
    } foreign[] = {
        {"\x1F\x8B", "it is compressed; unpack it first"},
        {"SQLite format 3", "it is an SQLite database; only DuckDB, Parquet and CSV files and spreadsheets are read"},
    };
    char start[17] = {0};
    if (pread(CHILD_FILE, start, sizeof start - 1, 0) <= 0)
        return error_new(arena, ERROR_INVALID, "it is empty");
    bool is_binary = strlen(start) < sizeof start - 1;
    *out = is_binary && !memcmp(start + 8, "DUCK", 4) ? FORMAT_DUCKDB
           : text_starts_with(start, "PAR1")          ? FORMAT_PARQUET
                                                      : FORMAT_CSV;
    if (*out != FORMAT_CSV)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (text_starts_with(start, foreign[i].start))
            return error_new(arena, ERROR_INVALID, "%s", foreign[i].problem);
    if (!strcasecmp(extension, ".csv") || !strcasecmp(extension, ".tsv") || !strcasecmp(extension, ".txt"))
        return NULL;
    return error_new(arena, ERROR_INVALID,
                     "it is not a DuckDB or Parquet file; if it is CSV, give it a name that ends in .csv");
}

/* A sealed worker opens nothing, so a first change makes DuckDB open its log, which serves until the one checkpoint. */
static struct error *open_output(struct arena *arena, const json *job, struct session *out)
{
    int64_t memory_mb = json_get_integer(job, "memory_mb");
    struct error *error = limit(arena, job, MAX_CONVERTED_BYTES);
    if (error || (error = duck_open(arena, NULL, memory_mb, &out->database, &out->connection)))
        return error;
    const char *output = json_get_text(job, "output");
    error = duck_run(arena, out->connection,
                     "SET checkpoint_threshold = '1TB'; ATTACH %s AS converted (TYPE duckdb); USE converted; "
                     "CREATE SCHEMA first_change; DROP SCHEMA first_change",
                     duck_quote(arena, output, '\''));
    unlink(text_format(arena, "%s.wal", output));
    return error;
}

static struct error *convert_parquet(struct arena *arena, const json *job, const char *table, struct session *session)
{
    struct error *error = sandbox_enter(arena, SANDBOX_READ_FILES);
    if (error || (error = duck_run(arena, session->connection, "CREATE TABLE %s AS FROM read_parquet('%s')",
                                   duck_quote(arena, table, '"'), CHILD_FILE_PATH)))
        return error;
    return seal(arena, job, session);
}

/* Several sheets take their own names, and whatever is said of one names it. */
static struct error *load_sheets(struct csv_import whole, struct duck_connection *connection, const char *file_table)
{
    struct arena *arena = whole.arena;
    const json *parts = json_get(whole.settings, "parts");
    if (json_count(parts) == 1)
        return load_csv(&whole, connection, file_table);
    const char *start = whole.text.data;
    JSON_EACH (part, parts) {
        const char *name = json_get_text(part.value, "name");
        struct csv_import import = {.arena = arena,
                                    .settings = whole.settings,
                                    .advice = json_new_array(arena),
                                    .text = {start, json_get_integer(part.value, "bytes")}};
        struct error *error = load_csv(&import, connection, name);
        if (error) {
            error->message =
                text_format(arena, "sheet %s: %s. To leave it out, list the others in sheets", name, error->message);
            return error;
        }
        JSON_EACH (note, import.advice)
            csv_advise(&whole, "sheet %s: %s", name, json_text(note.value));
        start += import.text.length;
    }
    return NULL;
}

static struct error *convert_csv(struct arena *arena, const json *job, const char *table, struct session *session,
                                 json *answer)
{
    struct csv_source source;
    struct error *error = csv_source_open(arena, CHILD_FILE, json_get_text(job, "encoding"),
                                          text_format(arena, "%s.text", json_get_text(job, "output")), &source);
    if (error || (error = seal(arena, job, session)))
        return error;
    struct csv_import import = {.arena = arena, .settings = job, .advice = json_get(answer, "advice")};
    if ((error = csv_source_text(arena, &source, &import.text)))
        return error;
    json_set_boolean(arena, answer, "is_text", slice_trim(import.text).length > 0);
    return json_get(job, "parts") ? load_sheets(import, session->connection, table)
                                  : load_csv(&import, session->connection, table);
}

static struct error *convert(struct arena *arena, const json *job, enum format format, const char *table,
                             struct session *session, json *answer)
{
    json_set_boolean(arena, answer, "is_converted", true);
    struct error *error = open_output(arena, job, session);
    if (!error)
        error = format == FORMAT_PARQUET ? convert_parquet(arena, job, table, session)
                                         : convert_csv(arena, job, table, session, answer);
    return error ? error : duck_run(arena, session->connection, "CHECKPOINT converted");
}

/* DuckDB's messages name the file by the path that it was given, which means nothing to the owner. */
static struct error *as_fault_of_file(struct arena *arena, struct error *error, const char *name)
{
    if (!error || error->code != ERROR_TOOL_FAILED)
        return error;
    const char *path = strstr(error->message, "/proc/");
    if (!path)
        return error_new(arena, ERROR_INVALID, "DuckDB cannot read it: %s", error->message);
    return error_new(arena, ERROR_INVALID, "DuckDB cannot read it: %.*s%s%s", (int)(path - error->message),
                     error->message, name, path + strcspn(path, "\"' "));
}

struct error *session_prepare(struct arena *arena, const json *job, json *answer)
{
    const char *name = basename(text_copy(arena, json_get_text(job, "name"))), *dot = strrchr(name, '.');
    const char *extension = dot ? dot : name + strlen(name);
    enum format format = FORMAT_CSV;
    struct session session;
    struct error *error = json_get(job, "parts") ? NULL : find_format(arena, extension, &format);
    if (error)
        return error;
    json *advice = json_set_array(arena, answer, "advice");
    JSON_EACH (note, json_get(job, "notes"))
        json_push(arena, advice, note.value);
    error =
        format == FORMAT_DUCKDB
            ? session_open(arena, job, &session)
            : convert(arena, job, format, slice_copy(arena, (struct slice){name, extension - name}), &session, answer);
    if (!error)
        error = describe_database(arena, session.connection, format == FORMAT_DUCKDB, answer);
    return as_fault_of_file(arena, error, name);
}
