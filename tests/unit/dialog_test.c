/* Fields, opening hours and retries, at chosen times. */
#include "agent/form/field.h"
#include "base/moment.h"
#include "support.h"

static int64_t time_of(const char *zone, const char *text)
{
    int64_t time_ms = 0;
    assert_true(moment_read_datetime(text, zone, &time_ms));
    return time_ms;
}

#define TYPE(name, more) "{\"name\": \"f\", \"type\": \"" name "\"" more "}"

/* It is half past midnight on 1 March 2027 in Berlin, and still February in UTC. */
static const struct {
    const char *name, *field, *answer, *want;
} answers[] = {
    {"zero is an answer", TYPE("integer", ""), "0", "0"},
    {"false is an answer", TYPE("boolean", ""), "false", "false"},
    {"a yes in Russian", TYPE("boolean", ""), "\"Да\"", "true"},
    {"a number as text", TYPE("integer", ""), "\" 4 \"", "4"},
    {"a whole number with a point", TYPE("integer", ""), "4.0", "4"},
    {"a fraction", TYPE("integer", ""), "4.5", "must be a whole number"},
    {"too large to hold", TYPE("integer", ""), "1e30", "must be a whole number"},
    {"a comma may be either mark", TYPE("number", ""), "\"1,500\"", "must be a number, written as 1500.5"},
    {"on the limit", TYPE("number", ", \"max\": 0.3"), "0.3", "0.3"},
    {"under the limit", TYPE("integer", ", \"min\": 1"), "0", "must be at least 1"},
    {"length is in characters", TYPE("string", ", \"max\": 4"), "\"Ёлка\"", "\"Ёлка\""},
    {"too short", TYPE("string", ", \"min\": 2"), "\"Я\"", "must be at least 2 characters long"},
    {"a list is no text", TYPE("string", ""), "[1]", "must be text"},
    {"a choice in another case", TYPE("enum", ", \"values\": [\"зал\"]"), "\"ЗАЛ\"", "\"зал\""},
    {"a choice keeps its type", TYPE("enum", ", \"values\": [1, 2]"), "\"2\"", "2"},
    {"no such choice", TYPE("enum", ", \"values\": [1, 2]"), "3", "must be one of [1,2]"},
    {"no such day", TYPE("date", ""), "\"2027-02-30\"", "must be a real date, written as YYYY-MM-DD"},
    {"day first", TYPE("date", ""), "\"01-03-27\"", "must be a real date, written as YYYY-MM-DD"},
    {"today", TYPE("date", ", \"min\": \"today\""), "\"2027-3-1\"", "\"2027-03-01\""},
    {"today is the zone's", TYPE("date", ", \"min\": \"today\""), "\"2027-02-28\"",
     "must be no earlier than 2027-03-01"},
    {"days ahead", TYPE("date", ", \"max\": \"today+31\""), "\"2027-04-02\"", "must be no later than 2027-04-01"},
    {"a short hour", TYPE("time", ""), "\"9:05:00\"", "\"09:05\""},
    {"no such hour", TYPE("time", ""), "\"25:00\"", "must be a time of day, written as HH:MM"},
    {"too late", TYPE("time", ", \"max\": \"22:00\""), "\"22:01\"", "must be no later than 22:00"},
    {"a local moment", TYPE("datetime", ""), "\"2027-07-01 19:00\"", "\"2027-07-01T19:00:00+02:00\""},
    {"a moment elsewhere", TYPE("datetime", ""), "\"2027-03-01T19:00:00Z\"", "\"2027-03-01T20:00:00+01:00\""},
    {"an hour that the zone skips", TYPE("datetime", ""), "\"2027-03-28T02:30\"",
     "must be a real local date and time, written as YYYY-MM-DDTHH:MM"},
    {"the past", TYPE("datetime", ", \"min\": \"now\""), "\"2027-03-01T00:29\"",
     "must be no earlier than 2027-03-01T00:30:00+01:00"},
    {"all of today", TYPE("datetime", ", \"max\": \"today\""), "\"2027-03-01T23:59\"", "\"2027-03-01T23:59:00+01:00\""},
    {"a national number", TYPE("phone", ""), "\"8 (916) 123-45-67\"", "\"+79161234567\""},
    {"a foreign number", TYPE("phone", ""), "\"+44 20 7946 0958\"", "\"+442079460958\""},
    {"a digit short", TYPE("phone", ""), "\"8 916 123-45-6\"",
     "must be a real phone number with its area code, and no extension"},
    {"an extension is not dropped", TYPE("phone", ""), "\"8 495 123-45-67 доб. 12\"",
     "must be a real phone number with its area code, and no extension"},
    {"a Cyrillic domain", TYPE("email", ""), "\"anna@почта.рф\"", "\"anna@почта.рф\""},
    {"no top-level domain", TYPE("email", ""), "\"anna@gmail\"", "must be an email address"},
};

TEST(answers_are_read_or_refused)
{
    const struct settings settings = {.timezone = "Europe/Berlin", .phone_region = "RU"};
    EACH_ROW (row, answers) {
        struct field field;
        const json *value = NULL;
        expect_success(row->name, field_compile(arena, parsed(row->field), &settings, NULL, &field));
        const char *refusal = field_read(arena, &field, &settings, time_of(settings.timezone, "2027-03-01T00:30"),
                                         parsed(row->answer), &value);
        expect_text(row->name, refusal ? refusal : printed(value), row->want);
    }
}

enum { REFUSED = -1 };

/* 1 March 2027 is a Monday. */
static const struct {
    const char *name, *line, *at;
    int minutes_until_open;
} openings[] = {
    {"as it opens", "Mon-Fri 09:00-18:00", "2027-03-01T09:00", 0},
    {"as it closes", "Mon-Fri 09:00-18:00", "2027-03-01T18:00", 15 * 60},
    {"over the weekend", "Mon-Fri 09:00-18:00", "2027-03-06T09:00", 48 * 60},
    {"past midnight into the next week", "Sun 22:00-02:00", "2027-03-01T01:59", 0},
    {"days around the week's end", "Sat-Mon 10:00-11:00", "2027-03-01T10:30", 0},
    {"a break", "mon, Tuesday 9:00-13:00, 14:00-24:00", "2027-03-02T13:15", 45},
    {"every day", "00:00-24:00", "2027-03-07T23:59", 0},
    {"as Russians write it", "Пн–Пт 10:00 – 19:00", "2027-03-03T09:00", 60},
    {"no times", "Mon-Fri", NULL, REFUSED},
    {"no such day", "Mon-Fry 09:00-18:00", NULL, REFUSED},
    {"no such time", "09:00-24:30", NULL, REFUSED},
};

TEST(hours_are_read_or_refused)
{
    EACH_ROW (row, openings) {
        struct hours hours = {0};
        struct error *error = hours_compile(arena, parsed(text_format(arena, "{\"a\": [\"%s\"]}", row->line)), &hours);
        struct tm local = row->at ? clock_local("UTC", time_of("UTC", row->at)) : (struct tm){0};
        int got = error ? REFUSED : hours_minutes_until_open(&hours, "a", &local);
        if (got != row->minutes_until_open)
            fail_msg("%s: got %d", row->name, got);
    }
}

RUN_TESTS(cmocka_unit_test(answers_are_read_or_refused), cmocka_unit_test(hours_are_read_or_refused))
