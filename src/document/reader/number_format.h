/* Excel keeps dates, times and shares as numbers, and only a cell's format tells them apart. */
#pragma once
#include "document/reader/grid.h"

struct number_format {
    enum { SHOWS_NUMBER, SHOWS_PERCENT, SHOWS_DATE, SHOWS_TIME } shows;
    int least_digits; /* 00000 keeps the zeros of a code */
    const char *unit;
};

/* code is NULL for a format that is built in. */
struct number_format number_format_read(struct arena *arena, int64_t id, const char *code);

struct cell number_format_apply(struct arena *arena, struct number_format format, double value, bool counts_from_1904);
