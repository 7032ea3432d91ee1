/* DuckDB's numbers and times, as the text that all SQL results use. */
#pragma once
#include "base/text.h"

enum { MICROSECONDS = 1000000, NANOSECONDS = 1000000000 };

char *print_decimal(struct arena *arena, unsigned __int128 magnitude, bool is_negative, unsigned scale);

/* All since 1970, or since midnight. */
char *print_date(struct arena *arena, int32_t days);
char *print_timestamp(struct arena *arena, int64_t ticks, int64_t ticks_per_second, const char *zone);
char *print_time(struct arena *arena, int64_t ticks, int64_t ticks_per_second);
char *print_zoned_time(struct arena *arena, uint64_t bits);

struct interval {
    int32_t months, days;
    int64_t microseconds;
};
char *print_interval(struct arena *arena, struct interval interval);

char *print_uuid(struct arena *arena, unsigned __int128 stored);
char *print_bits(struct arena *arena, struct slice stored);
