/* What one pass over a CSV file learns of each field. */
#pragma once
#include "document/csv/columns.h"

struct example {
    unsigned line; /* 0 where there is none */
    const char *text;
};

/* How the values fare as numbers, or as dates, in each of the two readings. */
struct fitness {
    size_t count, fitting[2]; /* count: those that fit either */
    struct example misfit[2], ambiguous;
};

struct profile {
    size_t values, booleans, missing; /* values counts neither the empty nor the missing */
    struct example first_missing;
    bool is_text; /* by a setting, or since it holds a code */

    struct fitness numbers;
    int whole_digits[2], scale[2];
    double sum[2];
    bool is_grouped_by_mark[2];
    struct example rounded; /* 4,60123E+12 is what a spreadsheet leaves of a bar code */
    size_t serials;         /* five digits, as a spreadsheet stores the days from 1927 to 2064 */
    const char *unit;
    struct fraction *fractions;  /* recent ones, to find twins by */
    struct example twin, padded; /* 1.10 where 1.1 stands too; the longest fraction that ends in 0 */
    int shortest_scale, padded_scale;
    int64_t last_digits;
    int last_scale;
    bool counts_past_nine; /* 1.10 follows 1.9 */

    struct fitness moments;
    struct fitness slashed, dotted; /* those that have an order; 1/2/2026 proves nothing of 01.02.2026 */
    bool has_time, has_zone;
    struct example short_year;
};

/* profiles has one for each field of the header. Also fills the table's skipped_lines. */
[[nodiscard]] struct error *csv_profile(const struct csv_import *import, struct profile *profiles,
                                        struct csv_table *table);
