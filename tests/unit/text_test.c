#include "support.h"

static const struct {
    const char *name, *list, *word;
    bool want;
} word_cases[] = {
    {"the first", "read write", "read", true},           {"the last", "read\nwrite", "write", true},
    {"after a longer one", "reader read", "read", true}, {"a part of one", "reader unread", "read", false},
    {"an empty word", "read  write", "", false},         {"no list", NULL, "read", false},
};

TEST(words_of_a_list)
{
    EACH_ROW (row, word_cases)
        if (text_has_word(row->list, slice_of(row->word)) != row->want)
            fail_msg("%s", row->name);
}

TEST(characters_go_on_past_bad_bytes)
{
    static const struct {
        int32_t character;
        size_t end;
    } steps[] = {{'a', 1}, {L'я', 3}, {-1, 4}, {'z', 5}, {-1, 6}, {-1, 7}};
    size_t offset = 0;
    EACH_ROW (step, steps) {
        assert_int_equal(text_take_character(slice_of("aя\xffz\xd1"), &offset), step->character);
        assert_int_equal(offset, step->end);
    }
}

TEST(composing)
{
    expect_text("a breve", text_compose(arena, slice_of("чаи\u0306")).data, "ча\u0439");
    expect_text("bad bytes", text_compose(arena, slice_of("a\xff")).data, "a\xff");
}

TEST(shortest_digits)
{
    expect_text("a float", text_of_real(arena, 0.1F, true), "0.1");
    expect_text("a double", text_of_real(arena, 0.1 + 0.2, false), "0.30000000000000004");
}

RUN_TESTS(cmocka_unit_test(words_of_a_list), cmocka_unit_test(characters_go_on_past_bad_bytes),
          cmocka_unit_test(composing), cmocka_unit_test(shortest_digits))
