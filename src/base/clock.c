#include "base/clock.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <uv.h>

/*
 * glibc converts times only for the zone in TZ, and setenv would race with getenv in other threads. So the variable
 * is put into the environment once, and afterwards its text is changed in place, under a lock.
 */
static char zone_variable[80] = "TZ=UTC";
static pthread_mutex_t zone_lock = PTHREAD_MUTEX_INITIALIZER;

void clock_set_up(void)
{
    putenv(zone_variable);
    tzset();
}

static void lock_zone(const char *zone)
{
    pthread_mutex_lock(&zone_lock);
    if (!text_equal(zone_variable + strlen("TZ="), zone)) {
        snprintf(zone_variable, sizeof zone_variable, "TZ=%s", zone);
        tzset();
    }
}

struct tm clock_local(const char *zone, int64_t time_ms)
{
    time_t seconds = time_ms / SECOND_MS;
    struct tm local;
    lock_zone(zone);
    localtime_r(&seconds, &local);
    pthread_mutex_unlock(&zone_lock);
    return local;
}

int64_t clock_from_local(const char *zone, struct tm local)
{
    local.tm_isdst = -1;
    lock_zone(zone);
    int64_t seconds = mktime(&local);
    pthread_mutex_unlock(&zone_lock);
    return seconds * SECOND_MS;
}

bool clock_zone_exists(const char *zone)
{
    char path[128];
    struct stat status;
    snprintf(path, sizeof path, "/usr/share/zoneinfo/%s", zone);
    return isupper((unsigned char)*zone) && strlen(zone) < 64 && !strchr(zone, '.') && stat(path, &status) == 0 &&
           S_ISREG(status.st_mode);
}

int64_t clock_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

int64_t clock_steady_ms(void)
{
    return (int64_t)(uv_hrtime() / 1000000);
}

char *clock_format_utc(struct arena *arena, int64_t time_ms)
{
    time_t seconds = time_ms / SECOND_MS;
    struct tm utc;
    char text[32];
    strftime(text, sizeof text, "%FT%T", gmtime_r(&seconds, &utc));
    return text_format(arena, "%s.%03dZ", text, (int)(time_ms % SECOND_MS));
}

char *clock_format_local(struct arena *arena, const struct tm *local)
{
    char text[32];
    long offset_minutes = labs(local->tm_gmtoff) / 60;
    strftime(text, sizeof text, "%FT%T", local);
    return text_format(arena, "%s%c%02ld:%02ld", text, local->tm_gmtoff < 0 ? '-' : '+', offset_minutes / 60,
                       offset_minutes % 60);
}

bool clock_is_date(int year, int month, int day)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month >= 1 && month <= 12 && day >= 1 && day <= days[month - 1] + (month == 2 && is_leap);
}

static const struct {
    const char *name;
    int64_t ms;
} units[] = {{"d", DAY_MS}, {"h", HOUR_MS}, {"m", MINUTE_MS}, {"s", SECOND_MS}, {"ms", 1}};

static int64_t unit_ms(struct slice name)
{
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strlen(units[i].name) == name.length && strncasecmp(units[i].name, name.data, name.length) == 0)
            return units[i].ms;
    return 0;
}

struct error *duration_parse(struct arena *arena, const char *text, int64_t *out_ms)
{
    double total_ms = 0;
    const char *rest = text ? text : "";
    while (isdigit((unsigned char)*rest)) {
        char *end;
        double amount = strtod(rest, &end);
        struct slice unit = {end + strspn(end, " "), 0};
        while (isalpha((unsigned char)unit.data[unit.length]))
            unit.length++;
        if (!unit_ms(unit))
            break;
        total_ms += amount * (double)unit_ms(unit);
        rest = unit.data + unit.length + strspn(unit.data + unit.length, " ");
    }
    if (*rest || !(total_ms >= 1 && total_ms <= 3650.0 * DAY_MS))
        return error_new(arena, ERROR_INVALID,
                         "must be a length of time from 1ms to 3650d, with its unit: 500ms, 10s, 5m, 2h or 3d");
    *out_ms = (int64_t)total_ms;
    return NULL;
}

char *duration_format(struct arena *arena, int64_t duration_ms)
{
    size_t unit = 0;
    while (duration_ms % units[unit].ms)
        unit++;
    return text_format(arena, "%lld%s", (long long)(duration_ms / units[unit].ms), units[unit].name);
}
