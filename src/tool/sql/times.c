#include "tool/sql/times.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

/* The fraction of a second that starts at *at, if any, without trailing zeros. Moves past it. */
static struct slice take_fraction(const char **at)
{
    struct slice fraction = {*at, **at == '.' ? 1 + strspn(*at + 1, "0123456789") : 0};
    *at += fraction.length;
    while (fraction.length && strchr("0.", fraction.data[fraction.length - 1]))
        fraction.length--;
    return fraction;
}

char *sql_time_to_iso(struct arena *arena, const char *printed)
{
    int length = (int)(*printed == '-') + (int)strspn(printed + (*printed == '-'), "0123456789:");
    const char *zone = printed + length;
    struct slice fraction = take_fraction(&zone);
    return text_format(arena, "%.*s%.*s%s%s", length, printed, (int)fraction.length, fraction.data, zone,
                       strlen(zone) == strlen("+03") ? ":00" : "");
}

char *sql_seconds_to_iso(struct arena *arena, int64_t seconds_since_1970)
{
    struct tm utc = {0};
    gmtime_r(&(time_t){seconds_since_1970}, &utc);
    return text_format(arena, "%04d-%02d-%02dT%02d:%02d:%02d", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday,
                       utc.tm_hour, utc.tm_min, utc.tm_sec);
}

static int zone_seconds(const char *zone)
{
    int hours = 0, minutes = 0, seconds = 0;
    sscanf(zone + 1, "%2d:%2d:%2d", &hours, &minutes, &seconds);
    return (*zone == '-' ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
}

char *sql_timestamp_to_iso(struct arena *arena, const char *printed)
{
    struct tm fields = {0};
    int date_length = 0, length = 0;
    sscanf(printed, "%6d-%2d-%2d%n%*1[ Tt]%2d:%2d:%2d%n", &fields.tm_year, &fields.tm_mon, &fields.tm_mday,
           &date_length, &fields.tm_hour, &fields.tm_min, &fields.tm_sec, &length);
    char *iso = text_copy(arena, printed);
    if (!length || text_ends_with(printed, " BC"))
        return iso;
    const char *zone = printed + length;
    struct slice fraction = take_fraction(&zone);
    if (!*zone) {
        iso[date_length] = 'T';
        iso[length + fraction.length] = '\0';
        return iso;
    }
    fields.tm_year -= 1900;
    fields.tm_mon--;
    return text_format(arena, "%s%.*sZ", sql_seconds_to_iso(arena, timegm(&fields) - zone_seconds(zone)),
                       (int)fraction.length, fraction.data);
}
