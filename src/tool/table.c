#include "tool/table.h"

#include "base/token.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

static void use_room(struct table *table, size_t bytes)
{
    table->room -= MIN(bytes, table->room);
}

struct table table_begin(struct arena *arena, size_t max_rows, size_t max_bytes)
{
    struct table table = {arena, json_new_array(arena), json_new_array(arena), max_rows, max_bytes};
    use_room(&table, strlen("{\"columns\":[],\"rows\":[],\"truncated\":false}"));
    return table;
}

void table_add_column(struct table *table, const char *name)
{
    bool needs_comma = json_count(table->columns);
    const json *column = json_push(table->arena, table->columns, table_text(table->arena, slice_of(name)));
    use_room(table, json_written_bytes(column) + needs_comma);
}

/* The start of a cell's text in at most max_bytes of JSON, or the mark alone. */
static const json *shorten_cell(struct arena *arena, const json *cell, size_t max_bytes)
{
    struct slice text = json_to_text(arena, cell);
    for (size_t kept = max_bytes;;) {
        struct slice start = text_shorten(text, kept);
        const json *shortened = json_new_text(arena, text_format(arena, "%.*s…", (int)start.length, start.data));
        size_t bytes = json_written_bytes(shortened);
        if (bytes <= max_bytes || !start.length)
            return shortened;
        kept = MIN(start.length - 1, start.length * max_bytes / bytes);
    }
}

/* Cells within an equal share stay whole, and the others divide what is left. */
static const json *shorten_row(struct arena *arena, const json *row, size_t room)
{
    size_t count = json_count(row), long_count = count;
    room -= MIN(room, count + 1);
    size_t share = room / MAX(count, 1);
    JSON_EACH (cell, row) {
        size_t bytes = json_written_bytes(cell.value);
        if (bytes <= share) {
            room -= bytes;
            long_count--;
        }
    }
    share = room / MAX(long_count, 1);
    json *shortened = json_new_array(arena);
    JSON_EACH (cell, row)
        json_push(arena, shortened,
                  json_written_bytes(cell.value) <= share ? cell.value : shorten_cell(arena, cell.value, share));
    return shortened;
}

bool table_add_row(struct table *table, const json *row)
{
    size_t count = json_count(table->rows), bytes = json_written_bytes(row) + (count > 0);
    if (!table->is_truncated && count < table->max_rows && bytes <= table->room) {
        json_push(table->arena, table->rows, row);
        use_room(table, bytes);
        return true;
    }
    const json *shortened = count ? NULL : shorten_row(table->arena, row, table->room);
    if (shortened && json_written_bytes(shortened) <= table->room)
        json_push(table->arena, table->rows, shortened);
    table->is_truncated = true;
    return false;
}

const json *table_result(const struct table *table)
{
    json *result = json_new_object(table->arena);
    json_set(table->arena, result, "columns", table->columns);
    json_set(table->arena, result, "rows", table->rows);
    json_set_boolean(table->arena, result, "truncated", table->is_truncated);
    return result;
}

json *table_text(struct arena *arena, struct slice text)
{
    return json_new_slice(arena, (struct slice){slice_copy(arena, text), text.length});
}

json *table_number(struct arena *arena, struct slice printed)
{
    const char *text = slice_copy(arena, printed);
    int64_t integer;
    if (text_to_integer(text, &integer))
        return json_new_integer(arena, integer);
    bool is_negative = *text == '-';
    if (strncasecmp(text + is_negative, "inf", 3) == 0)
        return json_new_text(arena, is_negative ? "-Infinity" : "Infinity");
    if (strcasecmp(text + is_negative, "nan") == 0)
        return json_new_text(arena, "NaN");
    json *number = json_parse_or_null(arena, printed);
    return json_is_number(number) ? number : json_new_text(arena, text);
}

json *table_binary(struct arena *arena, struct slice bytes)
{
    return json_new_text(arena, text_format(arena, "\\x%s", token_hex(arena, bytes)));
}

json *table_json(struct arena *arena, struct slice text)
{
    json *value = NULL;
    /* The strict limit on nesting leaves room for the events that a result is wrapped in. */
    return json_parse(arena, text, JSON_STRICT, &value) ? table_text(arena, text) : value;
}
