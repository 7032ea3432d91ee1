#include "tool/duckdb/worker/printing.h"

#include "base/buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { DAY_SECONDS = 86400 };

char *print_decimal(struct arena *arena, unsigned __int128 magnitude, bool is_negative, unsigned scale)
{
    char digits[48], *end = digits + sizeof digits, *at = end;
    for (unsigned count = 0; magnitude || count <= scale; count++, magnitude /= 10) {
        if (scale && count == scale)
            *--at = '.';
        *--at = (char)('0' + magnitude % 10);
    }
    if (is_negative)
        *--at = '-';
    return slice_copy(arena, (struct slice){at, end - at});
}

static void add_fraction(struct buffer *text, int64_t ticks, int64_t ticks_per_second)
{
    if (ticks)
        buffer_add_byte(text, '.');
    for (int64_t place = ticks_per_second / 10; ticks; ticks %= place, place /= 10)
        buffer_add_byte(text, (char)('0' + ticks / place));
}

char *print_time(struct arena *arena, int64_t ticks, int64_t ticks_per_second)
{
    struct buffer text = {.arena = arena};
    int seconds = (int)(ticks / ticks_per_second);
    buffer_format(&text, "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
    add_fraction(&text, ticks % ticks_per_second, ticks_per_second);
    return buffer_text(&text);
}

static char *print_day(struct arena *arena, int64_t days, const char *rest)
{
    struct tm day;
    gmtime_r(&(time_t){days * DAY_SECONDS}, &day);
    int year = day.tm_year + 1900;
    return text_format(arena, "%04d-%02d-%02d%s%s", year > 0 ? year : 1 - year, day.tm_mon + 1, day.tm_mday, rest,
                       year > 0 ? "" : " BC");
}

char *print_date(struct arena *arena, int32_t days)
{
    return days == INT32_MAX ? "infinity" : days == -INT32_MAX ? "-infinity" : print_day(arena, days, "");
}

char *print_timestamp(struct arena *arena, int64_t ticks, int64_t ticks_per_second, const char *zone)
{
    if (ticks == INT64_MAX || ticks == -INT64_MAX)
        return ticks > 0 ? "infinity" : "-infinity";
    int64_t day = DAY_SECONDS * ticks_per_second, of_day = (ticks % day + day) % day;
    return print_day(arena, ticks / day - (ticks % day < 0),
                     text_format(arena, "T%s%s", print_time(arena, of_day, ticks_per_second), zone));
}

/* The low 24 bits count the offset down from the largest. */
char *print_zoned_time(struct arena *arena, uint64_t bits)
{
    int offset = 16 * 3600 - 1 - (int)(bits & 0xFFFFFF);
    return text_format(arena, "%s%c%.*s", print_time(arena, (int64_t)(bits >> 24), MICROSECONDS),
                       offset < 0 ? '-' : '+', offset % 60 ? 8 : 5, print_time(arena, abs(offset), 1));
}

static void add_part(struct buffer *text, int64_t count, char unit)
{
    if (count)
        buffer_format(text, "%" PRId64 "%c", count, unit);
}

char *print_interval(struct arena *arena, struct interval interval)
{
    struct buffer text = {.arena = arena};
    int64_t minutes = interval.microseconds / (60LL * MICROSECONDS),
            rest = interval.microseconds % (60LL * MICROSECONDS);
    buffer_add_byte(&text, 'P');
    add_part(&text, interval.months / 12, 'Y');
    add_part(&text, interval.months % 12, 'M');
    add_part(&text, interval.days, 'D');
    if (interval.microseconds)
        buffer_add_byte(&text, 'T');
    add_part(&text, minutes / 60, 'H');
    add_part(&text, minutes % 60, 'M');
    if (rest) {
        buffer_format(&text, "%s%lld", rest < 0 ? "-" : "", llabs(rest) / MICROSECONDS);
        add_fraction(&text, llabs(rest) % MICROSECONDS, MICROSECONDS);
        buffer_add_byte(&text, 'S');
    }
    return text.length > 1 ? buffer_text(&text) : "PT0S";
}

/* The top bit is stored flipped, so that UUIDs sort as signed numbers. */
char *print_uuid(struct arena *arena, unsigned __int128 stored)
{
    uint64_t high = (uint64_t)(stored >> 64) ^ (1ULL << 63), low = (uint64_t)stored;
    return text_format(arena, "%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64, high >> 32,
                       (high >> 16) & 0xFFFF, high & 0xFFFF, low >> 48, low & 0xFFFFFFFFFFFF);
}

/* The first byte counts the bits of padding that lead the second. */
char *print_bits(struct arena *arena, struct slice stored)
{
    struct buffer text = {.arena = arena};
    const unsigned char *bytes = (const unsigned char *)stored.data;
    for (size_t bit = stored.length ? 8 + bytes[0] : 0; bit < stored.length * 8; bit++)
        buffer_add_byte(&text, bytes[bit / 8] & (0x80 >> bit % 8) ? '1' : '0');
    return buffer_text(&text);
}
