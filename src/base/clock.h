/* Wall-clock time, in milliseconds since 1970. Logic takes the time as an argument, so that tests can choose it. */
#pragma once
#include "base/error.h"

#include <time.h>

enum { SECOND_MS = 1000, MINUTE_MS = 60 * SECOND_MS, HOUR_MS = 60 * MINUTE_MS, DAY_MS = 24 * HOUR_MS };

/* Call once, before any thread starts. */
void clock_set_up(void);

int64_t clock_now_ms(void);

/* Monotonic, from no fixed moment. Unlike loop_now_ms it moves within a pass, and any thread may read it. */
int64_t clock_steady_ms(void);

/* 2027-01-31T09:30:00.250Z */
char *clock_format_utc(struct arena *arena, int64_t time_ms);

/* Zones are IANA names, such as Europe/Moscow. */
bool clock_zone_exists(const char *zone);
struct tm clock_local(const char *zone, int64_t time_ms);
int64_t clock_from_local(const char *zone, struct tm local);

/* 2027-01-31T12:30:00+03:00 */
char *clock_format_local(struct arena *arena, const struct tm *local);

bool clock_is_date(int year, int month, int day);

/* Reads 500ms, 10s, 1.5m, 2h, 3d or 1h30m. */
[[nodiscard]] struct error *duration_parse(struct arena *arena, const char *text, int64_t *out_ms);
char *duration_format(struct arena *arena, int64_t duration_ms);
