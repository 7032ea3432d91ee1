#include "locale/hours.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <utf8proc.h>

enum { WEEK_DAYS = 7, DAY_MINUTES = 24 * 60, WEEK_MINUTES = WEEK_DAYS * DAY_MINUTES };

static bool accept(const char **rest, const char *word)
{
    *rest += strspn(*rest, " ");
    if (!text_starts_with(*rest, word))
        return false;
    *rest += strlen(word);
    return true;
}

static bool accept_dash(const char **rest)
{
    return accept(rest, "-") || accept(rest, "–") || accept(rest, "—");
}

static bool read_day(const char **rest, int *day)
{
    static const char *const names[] = {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
                                        "mon",    "tue",     "wed",       "thu",      "fri",    "sat",      "sun",
                                        "пн",     "вт",      "ср",        "чт",       "пт",     "сб",       "вс"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (accept(rest, names[i])) {
            *day = (int)(i % WEEK_DAYS);
            return true;
        }
    }
    return false;
}

/* A line without days is for all of them. */
static bool read_days(const char **rest, bool days[WEEK_DAYS])
{
    bool has_days = false;
    for (int first; read_day(rest, &first); accept(rest, ",")) {
        int last = first;
        if (accept_dash(rest) && !read_day(rest, &last))
            return false;
        has_days = days[last] = true;
        for (int day = first; day != last; day = (day + 1) % WEEK_DAYS)
            days[day] = true;
    }
    if (!has_days)
        memset(days, true, WEEK_DAYS);
    return true;
}

static bool read_time(const char **rest, int *minutes)
{
    const char *text = *rest + strspn(*rest, " ");
    size_t digits = strspn(text, "0123456789");
    if (digits < 1 || digits > 2 || text[digits] != ':' || strspn(text + digits + 1, "0123456789") != 2)
        return false;
    long minute = strtol(text + digits + 1, NULL, 10);
    *minutes = (int)((strtol(text, NULL, 10) * 60) + minute);
    *rest = text + digits + 3;
    return minute < 60 && *minutes <= DAY_MINUTES;
}

static bool read_line(struct arena *arena, const char *rest, struct schedule *schedule)
{
    bool days[WEEK_DAYS] = {0};
    if (!read_days(&rest, days))
        return false;
    do {
        int start, end;
        if (!read_time(&rest, &start) || !accept_dash(&rest) || !read_time(&rest, &end) || start == DAY_MINUTES)
            return false;
        end += end <= start ? DAY_MINUTES : 0;
        for (int day = 0; day < WEEK_DAYS; day++)
            if (days[day])
                LIST_PUSH(arena, schedule->openings,
                          (struct opening){(day * DAY_MINUTES) + start, (day * DAY_MINUTES) + end});
    } while (accept(&rest, ","));
    return !*rest;
}

struct error *hours_compile(struct arena *arena, const json *config, struct hours *out)
{
    struct error *errors = NULL;
    JSON_EACH (entry, config) {
        struct schedule schedule = {.name = entry.key, .lines = entry.value};
        JSON_EACH (line, entry.value) {
            char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)json_text(line.value));
            if (!folded || !read_line(arena, folded, &schedule)) {
                struct error *error = error_new(arena, ERROR_INVALID,
                                                "write days, then times, as in \"Mon-Fri 09:00-18:00\" or "
                                                "\"Sat,Sun 10:00-13:00, 14:00-24:00\"");
                error_append(&errors, error_at(arena, error_at_index(arena, error, line.index), entry.key));
            }
            free(folded);
        }
        LIST_PUSH(arena, out->schedules, schedule);
    }
    return errors;
}

static int minutes_until_open(const struct schedule *schedule, const struct tm *local)
{
    int weekday = (local->tm_wday + WEEK_DAYS - 1) % WEEK_DAYS, wait = WEEK_MINUTES;
    int now = (weekday * DAY_MINUTES) + (local->tm_hour * 60) + local->tm_min;
    LIST_EACH (opening, schedule->openings) {
        int since_start = (now - opening->start + WEEK_MINUTES) % WEEK_MINUTES;
        wait = MIN(wait, since_start < opening->end - opening->start ? 0 : WEEK_MINUTES - since_start);
    }
    return wait;
}

json *hours_describe(struct arena *arena, const struct hours *hours, const struct tm *local)
{
    json *open = hours->schedules.count ? json_new_object(arena) : NULL;
    LIST_EACH (schedule, hours->schedules)
        json_set_boolean(arena, open, schedule->name, !minutes_until_open(schedule, local));
    return open;
}

int hours_minutes_until_open(const struct hours *hours, const char *name, const struct tm *local)
{
    int wait = hours->schedules.count ? WEEK_MINUTES : 0;
    LIST_EACH (schedule, hours->schedules)
        if (!name || text_equal(name, schedule->name))
            wait = MIN(wait, minutes_until_open(schedule, local));
    return wait;
}

int64_t hours_next_opening(const struct hours *hours, const char *name, const char *zone, int64_t from_ms)
{
    struct tm local = clock_local(zone, from_ms);
    int wait = hours_minutes_until_open(hours, name, &local);
    local.tm_min += wait;
    local.tm_sec = 0;
    /* When the clocks go back, a later time on the wall can be an earlier moment. */
    return wait ? MAX(clock_from_local(zone, local), from_ms + MINUTE_MS) : from_ms;
}
