/* Logic that takes the time as an argument. */
#include "net/rate_limit.h"
#include "net/retry.h"
#include "support.h"

static const int64_t new_year_ms = 1798761600000; /* 2027-01-01T00:00:00Z */

static const struct {
    const char *name;
    unsigned attempt;
    struct retry_headers headers;
    int64_t least_ms, most_ms;
} delays[] = {
    {"milliseconds win", 0, {.retry_after_ms = "250", .retry_after = "9"}, 250, 250},
    {"seconds", 0, {.retry_after = "1.5"}, 1500, 1500},
    {"a date", 0, {.retry_after = "Fri, 01 Jan 2027 00:00:07 GMT"}, 7000, 7000},
    {"a date that has passed", 0, {.retry_after = "Thu, 31 Dec 2026 00:00:00 GMT"}, 0, 0},
    {"nonsense backs off", 1, {.retry_after = "soon"}, 750, 1000},
    {"the back-off has a ceiling", 9, {0}, 6000, 8000},
};

TEST(retry_delays)
{
    EACH_ROW (row, delays) {
        int64_t delay_ms = retry_delay_ms(row->attempt, &row->headers, new_year_ms);
        if (delay_ms < row->least_ms || delay_ms > row->most_ms)
            fail_msg("%s: %lld ms", row->name, (long long)delay_ms);
    }
}

static int64_t take(struct rate_limits *limits, const char *name, const char *from, int64_t at_ms)
{
    struct address address;
    assert_true(address_parse(from, &address));
    return rate_limits_take(limits, name, &address, 2, new_year_ms + at_ms);
}

TEST(a_rate_limit_refills_for_each_name_and_address)
{
    struct rate_limits *limits = rate_limits_new(arena);
    assert_int_equal(take(limits, "a", "2001:db8::1", 0) + take(limits, "a", "2001:db8::1", 0), 0);
    assert_int_equal(take(limits, "a", "2001:db8::1", 1000), 29000);
    assert_int_equal(take(limits, "a", "2001:db8::1", 30000), 0);
    assert_int_equal(take(limits, "a", "2001:db8::1", 30000), 30000);
    assert_int_equal(take(limits, "b", "2001:db8::1", 30000) + take(limits, "a", "2001:db8:1::3", 30000), 0);
}

static const char *shown_in(const char *zone, int64_t time_ms)
{
    struct tm local = clock_local(zone, time_ms);
    assert_int_equal(clock_from_local(zone, local), time_ms);
    return clock_format_local(arena, &local);
}

TEST(zones)
{
    expect_text("east", shown_in("Asia/Kolkata", new_year_ms), "2027-01-01T05:30:00+05:30");
    expect_text("west", shown_in("America/St_Johns", new_year_ms), "2026-12-31T20:30:00-03:30");
    expect_text("summer", shown_in("Europe/Berlin", new_year_ms + 181LL * DAY_MS), "2027-07-01T02:00:00+02:00");
    assert_false(clock_zone_exists("Europe") || clock_zone_exists("Europe/../UTC"));
}

TEST(durations)
{
    const char *const good[][2] = {
        {"500ms", "500ms"}, {"1.5m", "90s"}, {"1h 30m", "90m"}, {"10 S", "10s"}, {"48h", "2d"}};
    const char *const bad[] = {"", "10", "0s", "-1s", "5 weeks", "1s2", "1e9d"};
    int64_t duration_ms = 0;
    EACH_ROW (row, good) {
        expect_success((*row)[0], duration_parse(arena, (*row)[0], &duration_ms));
        expect_text((*row)[0], duration_format(arena, duration_ms), (*row)[1]);
    }
    EACH_ROW (text, bad)
        expect_error(*text, duration_parse(arena, *text, &duration_ms), "with its unit");
}

RUN_TESTS(cmocka_unit_test(retry_delays), cmocka_unit_test(a_rate_limit_refills_for_each_name_and_address),
          cmocka_unit_test(zones), cmocka_unit_test(durations))
