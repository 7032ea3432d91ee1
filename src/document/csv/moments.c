#include "base/clock.h"
#include "document/csv/scanner.h"

#include <string.h>

struct day {
    int year, month, day;
};

static bool scan_month_name(struct scanner *scanner, int *month)
{
    /* Each month's names, the longer before those that they start with. */
    static const char *const names[][4] = {{"january", "jan", "января", "янв"},
                                           {"february", "feb", "февраля", "фев"},
                                           {"march", "mar", "марта", "мар"},
                                           {"april", "apr", "апреля", "апр"},
                                           {"may", "may", "мая", "май"},
                                           {"june", "jun", "июня", "июн"},
                                           {"july", "jul", "июля", "июл"},
                                           {"august", "aug", "августа", "авг"},
                                           {"september", "sep", "сентября", "сен"},
                                           {"october", "oct", "октября", "окт"},
                                           {"november", "nov", "ноября", "ноя"},
                                           {"december", "dec", "декабря", "дек"}};
    for (*month = 1; *month <= (int)COUNT_OF(names); ++*month)
        for (size_t i = 0; i < COUNT_OF(names[0]); i++)
            if (scan_word(scanner, names[*month - 1][i]))
                return true;
    return false;
}

static bool scan_year(struct scanner *scanner, int *year, struct csv_moment *out)
{
    enum { FIRST_OF_LAST_CENTURY = 50 };
    int digits = scan_integer(scanner, 4, year);
    out->has_short_year = digits == 2;
    if (out->has_short_year)
        *year += *year < FIRST_OF_LAST_CENTURY ? 2000 : 1900;
    return digits == 2 || digits == 4;
}

/* Jan 31, 2026 */
static bool scan_day_after_name(struct scanner *scanner, struct day *day)
{
    if (!scan_sees_digit(&(struct scanner){scanner->end - 1, scanner->end}, 0) && (scanner->end[-1] | 0x20) != 'm')
        return false;
    if (!scan_month_name(scanner, &day->month) || !scan_byte(scanner, ' ') || !scan_integer(scanner, 2, &day->day))
        return false;
    scan_byte(scanner, ',');
    return scan_byte(scanner, ' ') && scan_integer(scanner, 4, &day->year) == 4;
}

static bool scan_day(struct scanner *scanner, int reading, struct day *day, struct csv_moment *out)
{
    int first, second, first_digits = scan_integer(scanner, 4, &first);
    if (!first_digits)
        return scan_day_after_name(scanner, day);
    char separator = scanner->at < scanner->end ? *scanner->at++ : '\0';
    if (first_digits == 3 || !separator || !strchr("-./ ", separator))
        return false;
    int second_digits = scan_integer(scanner, 2, &second);
    if ((second_digits ? separator == ' ' : !scan_month_name(scanner, &second)) || !scan_byte(scanner, separator))
        return false;
    if (first_digits == 4) {
        *day = (struct day){first, second};
        return scan_integer(scanner, 2, &day->day);
    }
    out->has_two_readings = second_digits;
    out->has_open_order = second_digits && separator != '.';
    bool is_month_first =
        second_digits && (reading == MONTH_FIRST || (reading == MONTH_FIRST_UNLESS_DOTTED && out->has_open_order));
    *day = (struct day){.month = is_month_first ? first : second, .day = is_month_first ? second : first};
    if (!scan_year(scanner, &day->year, out))
        return false;
    if (scanner->at < scanner->end && !scan_word(scanner, " г."))
        scan_word(scanner, "г.");
    /* 1.2.10 is a version. */
    return !out->has_short_year || separator != '.' || first_digits + second_digits == 4;
}

/* False for a fraction finer than a timestamp keeps. */
static bool scan_fraction(struct scanner *scanner, int *microseconds)
{
    for (int digits = scan_integer(scanner, 6, microseconds); digits < 6; digits++)
        *microseconds *= 10;
    while (scan_byte(scanner, '0'))
        continue;
    return !scan_sees_digit(scanner, 0);
}

static bool scan_zone(struct scanner *scanner, int *offset_minutes)
{
    if (scan_byte(scanner, 'Z') || scan_word(scanner, "utc"))
        return true;
    int sign = scan_byte(scanner, '-') ? -1 : scan_byte(scanner, '+'), hours, minutes;
    if (!sign || scan_integer(scanner, 2, &hours) != 2)
        return false;
    scan_byte(scanner, ':');
    bool is_valid = scan_integer(scanner, 2, &minutes) != 1 && hours < 16 && minutes < 60;
    *offset_minutes = sign * (hours * 60 + minutes);
    return is_valid;
}

static bool scan_time(struct scanner *scanner, struct csv_moment *out)
{
    int hours, minutes, seconds = 0, microseconds = 0, offset_minutes = 0;
    scan_byte(scanner, ',');
    if ((!scan_byte(scanner, 'T') && !scan_byte(scanner, ' ')) || !scan_integer(scanner, 2, &hours) ||
        !scan_byte(scanner, ':') || scan_integer(scanner, 2, &minutes) != 2 ||
        (scan_byte(scanner, ':') && scan_integer(scanner, 2, &seconds) != 2) ||
        ((scan_byte(scanner, '.') || scan_byte(scanner, ',')) && !scan_fraction(scanner, &microseconds)))
        return false;
    scan_byte(scanner, ' ');
    bool is_afternoon = scan_word(scanner, "pm");
    if (is_afternoon || scan_word(scanner, "am"))
        hours = hours > 12 ? 24 : hours % 12 + 12 * is_afternoon;
    out->has_time = true;
    out->has_zone = scanner->at < scanner->end;
    if (out->has_zone && !scan_zone(scanner, &offset_minutes))
        return false;
    out->microseconds = ((hours * 60LL + minutes - offset_minutes) * 60 + seconds) * 1000000 + microseconds;
    return hours < 24 && minutes < 60 && seconds < 60 && scanner->at == scanner->end;
}

/* timegm takes a lock and looks for the zone's file on every call. Years here start in March, after any leap day. */
static int64_t days_since_1970(struct day day)
{
    enum { DAYS_BEFORE_1970 = 719469 };
    int year = day.year - (day.month < 3), month = (day.month + 9) % 12;
    return year * 365LL + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day.day - DAYS_BEFORE_1970;
}

bool csv_read_moment(struct slice text, int reading, struct csv_moment *out)
{
    enum { SHORTEST_BYTES = 6, LONGEST_BYTES = 48 };
    struct scanner scanner = {text.data, text.data + text.length};
    struct day day;
    *out = (struct csv_moment){0};
    if (reading == SERIAL_DAYS) {
        enum { SERIAL_OF_1970 = 25569 };
        int serial;
        bool is_whole = scan_integer(&scanner, 5, &serial) && scanner.at == scanner.end;
        out->microseconds = (int64_t)(serial - SERIAL_OF_1970) * DAY_MS * 1000;
        return is_whole;
    }
    if (text.length < SHORTEST_BYTES || text.length > LONGEST_BYTES || !scan_day(&scanner, reading, &day, out) ||
        day.year < 1 || !clock_is_date(day.year, day.month, day.day) ||
        (scanner.at < scanner.end && !scan_time(&scanner, out)))
        return false;
    out->microseconds += days_since_1970(day) * DAY_MS * 1000;
    return true;
}
