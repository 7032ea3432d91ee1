/* The result of a query, {"columns", "rows", "truncated"}, kept within its limits while the rows are read. */
#pragma once
#include "base/json.h"

struct table {
    struct arena *arena;
    json *columns, *rows;
    size_t max_rows;
    size_t room; /* bytes of written JSON that are left */
    bool is_truncated;
};

struct table table_begin(struct arena *arena, size_t max_rows, size_t max_bytes);

/* Copies the name. All columns come before the first row. */
void table_add_column(struct table *table, const char *name);

/*
 * Takes an array of cells that live in the table's arena. False when the table is full and has been marked: stop
 * reading. A first row that is too long is kept with its longest cells shortened to text that ends in "…".
 */
bool table_add_row(struct table *table, const json *row);

const json *table_result(const struct table *table);

/* Cells. These copy what they are given. */

/* Bytes that are not UTF-8 become U+FFFD when the result is written. */
json *table_text(struct arena *arena, struct slice text);

/* A number with every digit as printed, or the text "NaN", "Infinity" or "-Infinity". */
json *table_number(struct arena *arena, struct slice printed);

/* The text \x and two hex digits for each byte. */
json *table_binary(struct arena *arena, struct slice bytes);

/* The value that a JSON column holds, or its text if that cannot be read. */
json *table_json(struct arena *arena, struct slice text);
