#include "base/embed.h"
#include "base/yaml.h"
#include "tool/duckdb/dataset.h"
#include "tool/duckdb/pool.h"

EMBED(duckdb_schema, "tool/duckdb/duckdb.yaml");

static const char parameters[] = "type: object\n"
                                 "properties: {sql: {type: string, description: One SELECT statement.}}\n"
                                 "required: [sql]\n";

static json *serving_job(struct compilation *compilation, const struct tool *tool)
{
    struct arena *arena = compilation->arena;
    const json *settings;
    const char *zone = compilation->peek(compilation, "settings", SINGLE_RESOURCE, &settings)
                           ? NULL
                           : json_get_text(settings, "timezone");
    json *job = json_new_object(arena);
    json_set_text(arena, job, "job", "serve");
    json_set_text(arena, job, "timezone", text_copy(arena, zone));
    json_set(arena, job, "memory_mb", json_get(tool->config, "max_memory_mb"));
    json_set(arena, job, "max_rows", json_get(tool->config, "max_rows"));
    json_set_integer(arena, job, "max_bytes", (int64_t)tool->max_response_bytes);
    return job;
}

static struct error *add_function(struct arena *arena, struct tool *tool, const char *tables)
{
    const char *about = json_get_text(tool->config, "about"), *name = json_get_text(tool->config, "function");
    struct function_definition definition = {
        .name = name ? name : text_format(arena, "query_%s", tool->name),
        .description = text_format(arena, "%s%sRuns one DuckDB SELECT. Search text with ILIKE '%%word%%'.\n%s",
                                   about ? about : "", about ? "\n" : "", tables),
        .parameters = yaml_parse_embedded(arena, parameters),
        .rules = tool->config,
        .name_key = "function"};
    struct function *function;
    struct error *error = function_compile(arena, tool, &definition, NULL, &function);
    LIST_PUSH(arena, tool->functions.list, function);
    return error;
}

static struct error *duckdb_compile(struct compilation *compilation, struct tool *tool)
{
    struct arena *arena = compilation->arena;
    const void *file;
    struct dataset dataset;
    struct error *error = compilation->require(compilation, "files", json_get_text(tool->config, "file"), &file);
    if (error || (error = dataset_open(compilation, file, tool->config, &dataset)))
        return *error->pointer ? error : error_at(arena, error, "file");
    tool->state = pool_new(arena, serving_job(compilation, tool), dataset.database,
                           json_get_integer(tool->config, "max_workers"));
    return add_function(arena, tool, dataset.tables);
}

const struct tool_kind duckdb_kind = {
    .name = "duckdb",
    .schema = duckdb_schema,
    .compile = duckdb_compile,
    .start = pool_start_call,
    .cancel = pool_cancel_call,
};
