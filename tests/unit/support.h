/* What the unit tests share. Each test program has one arena, which lives for the whole run. */
#pragma once
#include "base/clock.h"
#include "base/json.h"

#include <setjmp.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static struct arena *arena;

#define EACH_ROW(row, rows) for (__auto_type row = (rows); (row) < (rows) + COUNT_OF(rows); (row)++)

#define RUN_TESTS(...) \
    int main(void) \
    { \
        const struct CMUnitTest tests[] = {__VA_ARGS__}; \
        clock_set_up(); \
        arena = arena_new(); \
        int failed = sodium_init() < 0 || cmocka_run_group_tests(tests, NULL, NULL); \
        arena_free(arena); \
        return failed; \
    }

#define TEST(name) static void name([[maybe_unused]] void **state)

/* NULL is a value like any other. */
static inline void expect_text(const char *name, const char *got, const char *want)
{
    if (got != want && !text_equal(got, want))
        fail_msg("%s: got [%s], want [%s]", name, got ? got : "NULL", want ? want : "NULL");
}

static inline void expect_error(const char *name, const struct error *errors, const char *part)
{
    const char *got = errors ? error_describe(arena, errors) : NULL;
    if (!got || !strstr(got, part))
        fail_msg("%s: got [%s], want an error with [%s]", name, got ? got : "success", part);
}

static inline void expect_success(const char *name, const struct error *errors)
{
    if (errors)
        fail_msg("%s: %s", name, error_describe(arena, errors));
}

static inline json *parsed(const char *text)
{
    json *value = NULL;
    expect_success(text, json_parse(arena, slice_of(text), JSON_LENIENT, &value));
    return value;
}

static inline const char *printed(const json *value)
{
    return value ? json_print(arena, value).data : NULL;
}

/* For property tests: the same numbers in every run. */
static inline unsigned random_below(unsigned bound)
{
    static uint64_t generator = 20270101;
    generator = generator * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(generator >> 33) % bound;
}
