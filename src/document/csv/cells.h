/* Numbers, dates and the like, as people and spreadsheets write them. Some can be read in two ways. */
#pragma once
#include "base/json.h"

enum { CSV_MAX_DIGITS = 38 };

/* The two readings of a number, and of a date. */
enum { DECIMAL_POINT, DECIMAL_COMMA };
enum { DAY_FIRST, MONTH_FIRST, MONTH_FIRST_UNLESS_DOTTED, SERIAL_DAYS /* as a spreadsheet counts them */ };

struct csv_number {
    __int128 digits; /* the value times 10^scale, which is negative in 1E+5 */
    int whole_digits, scale;
    const char *unit;        /* "$", "%", "kg"; or NULL */
    bool is_code;            /* 007, +79161234567, or too long for a 64-bit integer */
    bool has_mark;           /* a point or a comma; without one, both readings agree */
    bool is_grouped_by_mark; /* 1,234.5 or 1.234,5 */
};

bool csv_read_number(struct slice text, int reading, struct csv_number *out);
double csv_number_as_double(const struct csv_number *number);
double csv_number_roughly(const struct csv_number *number); /* quicker, and may be off in its last bit */

struct csv_moment {
    int64_t microseconds; /* since 1970; in UTC if it has a zone */
    bool has_time, has_zone;
    bool has_open_order; /* 01/02/2026 says nothing of its order, where 01.02.2026 is day first by custom */
    bool has_short_year;
    bool has_two_readings;
};

bool csv_read_moment(struct slice text, int reading, struct csv_moment *out);

bool csv_read_boolean(struct slice text, bool *out);

/* A number, a date or a boolean, in either reading. */
bool csv_is_typed(struct slice text);

/* n/a, a dash, #DIV/0! and the like. */
bool csv_means_missing(struct slice text);

/* In any letter case. words are in lower case, and parted by spaces. */
bool csv_is_among(struct slice text, const char *words);

/* words is an array of strings, or NULL. */
bool csv_is_listed(struct slice text, const json *words);

/* The length of word if text starts with it, in any letter case; or 0. word is in lower case. */
size_t csv_match_word(struct slice text, const char *word);
