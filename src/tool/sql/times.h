/* Dates and times, from the form in which databases print them to ISO 8601. */
#pragma once
#include "base/text.h"

/* "09:30:00.250+03" becomes "09:30:00.25+03:00". */
char *sql_time_to_iso(struct arena *arena, const char *printed);

/*
 * "2026-12-31 09:30:00.250" becomes "2026-12-31T09:30:00.25", and with a zone ("+03", "+03:00" or "Z") the same
 * instant in UTC, ending in Z. What is no such time, as "infinity" or a year BC, stays as it is.
 */
char *sql_timestamp_to_iso(struct arena *arena, const char *printed);

/* "2026-12-31T06:30:00", in UTC. */
char *sql_seconds_to_iso(struct arena *arena, int64_t seconds_since_1970);
