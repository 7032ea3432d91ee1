/* Splits UTF-8 text into records and fields, as RFC 4180 does, with any line ends. */
#pragma once
#include "base/error.h"

enum { CSV_MAX_COLUMNS = 1000, CSV_MAX_FIELD_BYTES = 1024 * 1024 };

/* Trimmed, with no-break spaces as spaces, \n as the line end, and accents joined to their letters. */
struct csv_field {
    struct slice text;
    bool is_text; /* written as ="007", which tells a spreadsheet that it is no number */
};

struct csv_record {
    struct csv_field *fields;
    size_t count, filled;
    unsigned line;
    bool follows_gap; /* an empty row stands above it */
};

/* Where a record starts. */
struct csv_position {
    const char *at;
    unsigned line;
};

struct csv_reader;

/* A delimiter of '\n' reads each line as one field. The reader lives in arena. */
struct csv_reader *csv_reader_new(struct arena *arena, struct csv_position start, const char *end, char delimiter);

/* The next record that is not empty, valid until the next call. NULL at the end, or at an error. */
const struct csv_record *csv_next(struct csv_reader *reader);
struct error *csv_reader_error(const struct csv_reader *reader);
struct csv_position csv_reader_position(const struct csv_reader *reader);
