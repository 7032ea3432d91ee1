/* Opening hours: named weekly schedules such as "Mon-Fri 09:00-18:00", read in the project's zone. */
#pragma once
#include "base/json.h"

#include <time.h>

/* In minutes from Monday 00:00. One that runs past midnight on Sunday ends in the next week. */
struct opening {
    int start, end;
};

struct schedule {
    const char *name;
    const json *lines;
    LIST(struct opening) openings;
};

struct hours {
    LIST(struct schedule) schedules;
};

/* config maps names to arrays of lines, and may be NULL. */
[[nodiscard]] struct error *hours_compile(struct arena *arena, const json *config, struct hours *out);

/* {name: whether it is open}, or NULL where there are no schedules. */
json *hours_describe(struct arena *arena, const struct hours *hours, const struct tm *local);

/* 0 while it is open. A NULL name stands for any of the schedules; with none, it is always open. */
int hours_minutes_until_open(const struct hours *hours, const char *name, const struct tm *local);

/* The same as a moment: from_ms itself while it is open. */
int64_t hours_next_opening(const struct hours *hours, const char *name, const char *zone, int64_t from_ms);
