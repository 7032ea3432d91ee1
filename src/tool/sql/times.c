#include "tool/sql/times.h"

#include "base/buffer.h"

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

/* By hand, as is take_field, since printf and scanf were a quarter of the cost of a long result. */
static void add_field(struct buffer *text, const char *separator, unsigned value, size_t width)
{
    char digits[16], *end = digits + sizeof digits, *start = end;
    for (; value || (size_t)(end - start) < width; value /= 10)
        *--start = (char)('0' + value % 10);
    buffer_add_text(text, separator);
    buffer_add(text, (struct slice){start, end - start});
}

static void add_utc(struct buffer *text, time_t seconds_since_1970)
{
    struct tm utc = {0};
    gmtime_r(&seconds_since_1970, &utc);
    add_field(text, "", utc.tm_year + 1900, 4);
    add_field(text, "-", utc.tm_mon + 1, 2);
    add_field(text, "-", utc.tm_mday, 2);
    add_field(text, "T", utc.tm_hour, 2);
    add_field(text, ":", utc.tm_min, 2);
    add_field(text, ":", utc.tm_sec, 2);
}

char *sql_seconds_to_iso(struct arena *arena, int64_t seconds_since_1970)
{
    struct buffer text = {.arena = arena};
    add_utc(&text, seconds_since_1970);
    return buffer_text(&text);
}

/* Reads one of the separators, if any are given, then a number of up to six digits. Moves past what it has read. */
static bool take_field(const char **at, const char *separators, int *out)
{
    if (*separators && (!**at || !strchr(separators, **at)))
        return false;
    const char *start = *at += !!*separators;
    for (*out = 0; **at >= '0' && **at <= '9' && *at < start + 6; ++*at)
        *out = *out * 10 + **at - '0';
    return *at > start;
}

static int64_t zone_seconds(const char *zone)
{
    int sign = *zone == '-' ? -1 : 1, hours = 0, minutes = 0, seconds = 0;
    if (take_field(&zone, "+-", &hours) && take_field(&zone, ":", &minutes))
        take_field(&zone, ":", &seconds);
    return sign * (hours * 3600LL + minutes * 60 + seconds);
}

char *sql_timestamp_to_iso(struct arena *arena, const char *printed)
{
    struct tm fields = {0};
    const char *at = printed;
    if (!take_field(&at, "", &fields.tm_year) || !take_field(&at, "-", &fields.tm_mon) ||
        !take_field(&at, "-", &fields.tm_mday) || !take_field(&at, " Tt", &fields.tm_hour) ||
        !take_field(&at, ":", &fields.tm_min) || !take_field(&at, ":", &fields.tm_sec) || text_ends_with(at, " BC"))
        return text_copy(arena, printed);
    struct slice fraction = take_fraction(&at);
    if (!*at) {
        char *iso = slice_copy(arena, (struct slice){printed, fraction.data + fraction.length - printed});
        iso[strcspn(iso, " Tt")] = 'T';
        return iso;
    }
    fields.tm_year -= 1900;
    fields.tm_mon--;
    struct buffer iso = {.arena = arena};
    add_utc(&iso, timegm(&fields) - zone_seconds(at));
    buffer_add(&iso, fraction);
    buffer_add_byte(&iso, 'Z');
    return buffer_text(&iso);
}
