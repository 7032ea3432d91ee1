#include "tool/duckdb/worker/load.h"

#include "base/clock.h"
#include "document/csv/cells.h"
#include "document/csv/columns.h"

#include <assert.h>
#include <string.h>

struct target {
    const struct csv_column *column;
    struct duck_vector *vector;
    void *data;
};

static struct error *create_table(struct arena *arena, struct duck_connection *connection, const char *name,
                                  const struct csv_table *table)
{
    static const char *const types[] = {
        [CSV_TEXT] = "VARCHAR",  [CSV_BOOLEAN] = "BOOLEAN", [CSV_INTEGER] = "BIGINT",      [CSV_DECIMAL] = "DECIMAL",
        [CSV_DOUBLE] = "DOUBLE", [CSV_DATE] = "DATE",       [CSV_TIMESTAMP] = "TIMESTAMP", [CSV_ZONED] = "TIMESTAMPTZ"};
    struct buffer columns = {.arena = arena}, comments = {.arena = arena};
    name = duck_quote(arena, name, '"');
    LIST_EACH (column, table->columns) {
        const char *quoted = duck_quote(arena, column->name, '"');
        buffer_join(&columns, ", ", text_format(arena, "%s %s", quoted, types[column->type]));
        if (column->type == CSV_DECIMAL)
            buffer_format(&columns, "(%d, %d)", column->width, column->scale);
        if (column->comment)
            buffer_format(&comments, "; COMMENT ON COLUMN %s.%s IS %s", name, quoted,
                          duck_quote(arena, column->comment, '\''));
    }
    return duck_run(arena, connection, "CREATE TABLE %s (%s)%s", name, buffer_text(&columns), buffer_text(&comments));
}

static bool put_number(const struct target *target, uint64_t row, struct slice text)
{
    const struct csv_column *column = target->column;
    struct csv_number number;
    if (!csv_read_number(text, column->reading, &number))
        return false;
    if (column->type == CSV_DOUBLE) {
        ((double *)target->data)[row] = csv_number_as_double(&number);
        return true;
    }
    for (int scale = number.scale; scale < column->scale; scale++)
        number.digits *= 10;
    if (column->type == CSV_DECIMAL && column->width == CSV_MAX_DIGITS)
        memcpy((char *)target->data + row * sizeof number.digits, &number.digits, sizeof number.digits);
    else
        ((int64_t *)target->data)[row] = (int64_t)number.digits;
    return true;
}

static bool put_moment(const struct target *target, uint64_t row, struct slice text)
{
    struct csv_moment moment;
    if (!csv_read_moment(text, target->column->reading, &moment))
        return false;
    if (target->column->type == CSV_DATE)
        ((int32_t *)target->data)[row] = (int32_t)(moment.microseconds / 1000 / DAY_MS);
    else
        ((int64_t *)target->data)[row] = moment.microseconds;
    return true;
}

/* False for a missing value. */
static bool put_value(const struct target *target, uint64_t row, struct slice text)
{
    switch (target->column->type) {
    case CSV_TEXT:
        duck.unsafe_vector_assign_string_element_len(target->vector, row, text.data, text.length);
        return true;
    case CSV_BOOLEAN:
        return csv_read_boolean(text, (bool *)target->data + row);
    case CSV_INTEGER:
    case CSV_DECIMAL:
    case CSV_DOUBLE:
        return put_number(target, row, text);
    default:
        return put_moment(target, row, text);
    }
}

static void put_record(const struct target *targets, size_t count, uint64_t row, const struct csv_record *record,
                       const json *null_values)
{
    for (const struct target *target = targets; target < targets + count; target++) {
        size_t field = target->column->field;
        struct slice text = field < record->count ? record->fields[field].text : slice_of("");
        bool is_null = !text.length || (target->column->type != CSV_TEXT && csv_is_listed(text, null_values));
        if (is_null || !put_value(target, row, text)) {
            duck.vector_ensure_validity_writable(target->vector);
            duck.validity_set_row_invalid(duck.vector_get_validity(target->vector), row);
        }
    }
}

static bool append_rows(const struct csv_import *import, const struct csv_table *table, struct duck_appender *appender)
{
    size_t count = table->columns.count, skipped = 0;
    assert(table->columns.items);
    struct duck_type **types = ARENA_ARRAY(import->arena, struct duck_type *, count);
    for (size_t i = 0; i < count; i++)
        types[i] = duck.appender_column_type(appender, i);
    struct duck_chunk *chunk = duck.create_data_chunk(types, count);
    struct target *targets = ARENA_ARRAY(import->arena, struct target, count);
    struct csv_reader *reader = csv_read_data(import);
    const json *null_values = json_get(import->settings, "null_values");
    for (uint64_t capacity = duck.vector_size(), rows = capacity; rows == capacity;) {
        duck.data_chunk_reset(chunk);
        for (size_t i = 0; i < count; i++) {
            struct duck_vector *vector = duck.data_chunk_get_vector(chunk, i);
            targets[i] = (struct target){&table->columns.items[i], vector, duck.vector_get_data(vector)};
        }
        rows = 0;
        for (const struct csv_record *record; rows < capacity && (record = csv_next(reader));) {
            if (skipped < table->skipped_lines.count && table->skipped_lines.items[skipped] == record->line)
                skipped++;
            else
                put_record(targets, count, rows++, record, null_values);
        }
        duck.data_chunk_set_size(chunk, rows);
        if (duck.append_data_chunk(appender, chunk))
            return false;
    }
    return !duck.appender_close(appender);
}

struct error *load_csv(struct csv_import *import, struct duck_connection *connection, const char *name)
{
    struct arena *arena = import->arena;
    struct csv_table table;
    struct duck_appender *appender;
    struct error *error = csv_find_layout(import);
    if (error || (error = csv_find_columns(import, &table)) ||
        (error = create_table(arena, connection, name, &table)) || (error = duck_run(arena, connection, "BEGIN")))
        return error;
    if (duck.appender_create(connection, "main", name, &appender) || !append_rows(import, &table, appender))
        return duck_error(arena, duck.appender_error(appender));
    return duck_run(arena, connection, "COMMIT");
}
