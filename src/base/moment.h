/* Dates and times as models and owners write them: ISO 8601, where seconds and the offset may be left out. */
#pragma once
#include "base/clock.h"

/* Each reads the whole text, and sets only its own members of *out. */
bool moment_read_date(const char *text, struct tm *out);
bool moment_read_time(const char *text, struct tm *out);

/* Without an offset the time is the zone's. One that the zone skips when its clocks change is refused. */
bool moment_read_datetime(const char *text, const char *zone, int64_t *out_ms);
