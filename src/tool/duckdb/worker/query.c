#include "tool/duckdb/worker/query.h"

#include "tool/duckdb/worker/values.h"

#include <string.h>

static struct error *add_rows(struct duck_result *result, struct duck_chunk *chunk, struct table *table)
{
    struct arena *arena = table->arena;
    uint64_t width = duck.column_count(result), height = duck.data_chunk_get_size(chunk);
    struct values **columns = ARENA_ARRAY(arena, struct values *, width);
    for (uint64_t column = 0; column < width; column++)
        columns[column] = values_open(arena, duck.data_chunk_get_vector(chunk, column));
    for (uint64_t row = 0; row < height; row++) {
        json *cells = json_new_array(arena);
        for (uint64_t column = 0; column < width; column++)
            if (!json_push(arena, cells, values_read(columns[column], row, table->room)))
                return error_new(arena, ERROR_TOOL_FAILED,
                                 "the type of the column \"%s\" cannot be shown; cast it with ::VARCHAR",
                                 duck.column_name(result, column));
        if (!table_add_row(table, cells))
            break;
    }
    return NULL;
}

static struct error *read_result(struct duck_result *result, struct table *table)
{
    for (uint64_t column = 0; column < duck.column_count(result); column++)
        table_add_column(table, duck.column_name(result, column));
    struct error *error = NULL;
    for (struct duck_chunk *chunk; !error && !table->is_truncated && (chunk = duck.fetch_chunk(*result));) {
        error = add_rows(result, chunk, table);
        duck.destroy_data_chunk(&chunk);
    }
    /* A query that fails midway just runs out of chunks. */
    const char *message = duck.result_error(result);
    return message ? duck_error(table->arena, message) : error;
}

static struct error *execute(struct duck_statement *statement, struct table *table)
{
    struct duck_result result = {0};
    struct error *error = duck.execute_prepared_streaming(statement, &result)
                              ? duck_error(table->arena, duck.result_error(&result))
                              : read_result(&result, table);
    duck.destroy_result(&result);
    return error;
}

struct error *query_run(struct duck_connection *connection, const char *sql, struct table *table)
{
    struct duck_statement *statement = NULL;
    const char *message = duck.prepare(connection, sql, &statement) ? duck.prepare_error(statement) : NULL;
    struct error *error;
    if (message && !strstr(message, "Cannot prepare multiple statements"))
        error = duck_error(table->arena, message);
    /* A read-only database still takes SET, and temporary tables. */
    else if (message || duck.prepared_statement_type(statement) != DUCK_STATEMENT_SELECT)
        error = error_new(table->arena, ERROR_TOOL_FAILED, "the data is read-only: send exactly one SELECT statement");
    else
        error = execute(statement, table);
    duck.destroy_prepare(&statement);
    return error;
}
