#include "support.h"

static const struct {
    const char *name, *text, *want;
} round_trips[] = {
    {"digits are kept", "[1990.50,1e400,12345678901234567890123,-9223372036854775808]", NULL},
    {"a BOM is skipped", "\xEF\xBB\xBF{ }", "{}"},
    {"escapes become letters", "\"\\u044f\\ud83e\\udd94\"", "\"я🦔\""},
    {"half an emoji is replaced", "\"\\ud83d \\ude00 \\\\ud83d\"", "\"\uFFFD \uFFFD \\\\ud83d\""},
    {"a NUL survives", "{\"a\\u0000\":\"b\\u0000c\"}", NULL},
};

TEST(text_round_trips)
{
    EACH_ROW (row, round_trips)
        expect_text(row->name, printed(json_clone(arena, parsed(row->text))), row->want ? row->want : row->text);
}

TEST(strict_mode_finds_a_repeated_key_among_many)
{
    struct buffer text = {.arena = arena};
    for (int i = 0; i < 1000; i++)
        buffer_format(&text, "\"k%d\":0,", i);
    json *value;
    const char *repeated = text_format(arena, "[{%s\"k7\":1}]", buffer_text(&text));
    expect_error("repeated", json_parse(arena, slice_of(repeated), JSON_STRICT, &value),
                 "/0/k7: the key is given twice");
    const char *distinct = text_format(arena, "{%s\"last\":1}", buffer_text(&text));
    expect_success("distinct", json_parse(arena, slice_of(distinct), JSON_STRICT, &value));
}

TEST(equality_ignores_order_and_spelling_but_no_digit)
{
    assert_true(json_equal(parsed("{\"a\":1,\"b\":[2.50]}"), parsed("{\"b\":[2.5],\"a\":1.0}")));
    assert_false(json_equal(parsed("9007199254740993"), parsed("9007199254740992")));
    assert_false(json_equal(parsed("{\"a\":null}"), parsed("{\"b\":null}")));
}

TEST(a_copy_changes_without_its_original)
{
    json *original = parsed("{\"a\":1,\"b\":2}"), *copy = json_copy(arena, original);
    json_remove(copy, "a");
    json_set_text(arena, copy, "b", "new");
    json_set(arena, copy, "c", original);
    expect_text("original", printed(original), "{\"a\":1,\"b\":2}");
    expect_text("copy", printed(copy), "{\"b\":\"new\",\"c\":{\"a\":1,\"b\":2}}");
}

TEST(bad_bytes_are_written_as_valid_json)
{
    expect_text("replaced", printed(json_new_text(arena, "a\xFF")), "\"a\\uFFFD\"");
}

RUN_TESTS(cmocka_unit_test(text_round_trips), cmocka_unit_test(strict_mode_finds_a_repeated_key_among_many),
          cmocka_unit_test(equality_ignores_order_and_spelling_but_no_digit),
          cmocka_unit_test(a_copy_changes_without_its_original), cmocka_unit_test(bad_bytes_are_written_as_valid_json))
