#include "base/moment.h"

#include <ctype.h>
#include <string.h>

/* These return the rest of the text, or NULL; and pass NULL through. */
static const char *read_part(const char *text, const char *format, struct tm *out)
{
    return text && isdigit((unsigned char)*text) ? strptime(text, format, out) : NULL;
}

static const char *read_date(const char *text, struct tm *out)
{
    const char *rest = read_part(text, "%Y-%m-%d", out);
    int year = out->tm_year + 1900;
    return rest && year >= 1000 && clock_is_date(year, out->tm_mon + 1, out->tm_mday) ? rest : NULL;
}

static const char *read_time(const char *text, struct tm *out)
{
    const char *rest = read_part(text, "%H:%M", out);
    if (!rest || rest[-3] != ':')
        return NULL;
    if (*rest == ':')
        rest = read_part(rest + 1, "%S", out);
    return rest && *rest == '.' ? rest + 1 + strspn(rest + 1, "0123456789") : rest;
}

bool moment_read_date(const char *text, struct tm *out)
{
    return text_equal(read_date(text, out), "");
}

bool moment_read_time(const char *text, struct tm *out)
{
    return text_equal(read_time(text, out), "");
}

bool moment_read_datetime(const char *text, const char *zone, int64_t *out_ms)
{
    struct tm given = {0}, offset = {0};
    const char *rest = read_date(text, &given);
    rest = read_time(rest && (*rest == 'T' || *rest == ' ') ? rest + 1 : NULL, &given);
    if (rest && !*rest) {
        *out_ms = clock_from_local(zone, given);
        return clock_local(zone, *out_ms).tm_hour == given.tm_hour;
    }
    if (!rest || !text_equal(strptime(rest, "%z", &offset), ""))
        return false;
    *out_ms = (timegm(&given) - offset.tm_gmtoff) * SECOND_MS;
    return true;
}
