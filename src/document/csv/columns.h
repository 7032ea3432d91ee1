/* A CSV file's columns. Every row is read to choose their types, so that no late value is cut to fit. */
#pragma once
#include "document/csv/import.h"

enum csv_type { CSV_TEXT, CSV_BOOLEAN, CSV_INTEGER, CSV_DECIMAL, CSV_DOUBLE, CSV_DATE, CSV_TIMESTAMP, CSV_ZONED };

struct csv_column {
    const char *name;
    size_t field;
    bool is_stated_text; /* by text_columns */
    enum csv_type type;
    int reading;         /* of its numbers or dates, as cells.h has them */
    int width, scale;    /* of a decimal */
    const char *comment; /* for the model; may be NULL */
};

struct csv_table {
    LIST(struct csv_column) columns;
    LIST(unsigned) skipped_lines; /* such as totals, in order */
};

/* After csv_find_layout. In a column that is not text, a value that its type cannot read is a missing one. */
[[nodiscard]] struct error *csv_find_columns(const struct csv_import *import, struct csv_table *out);
