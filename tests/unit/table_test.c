#include "support.h"
#include "tool/table.h"

static const json *filled(const json *rows, size_t max_rows, size_t max_bytes)
{
    struct table table = table_begin(arena, max_rows, max_bytes);
    table_add_column(&table, "a");
    table_add_column(&table, "b");
    JSON_EACH (row, rows)
        if (!table_add_row(&table, row.value))
            break;
    return table_result(&table);
}

static const struct {
    const char *name, *rows;
    size_t max_rows, max_bytes;
    const char *want;
    bool is_truncated;
} limits[] = {
    {"no rows", "[]", 2, 99, "[]", false},
    {"as many rows as the cap", "[[1,2],[3,4]]", 2, 99, "[[1,2],[3,4]]", false},
    {"one row more", "[[1,2],[3,4],[5,6]]", 2, 99, "[[1,2],[3,4]]", true},
    {"as many bytes as the cap", "[[1,2],[3,4]]", 9, 60, "[[1,2],[3,4]]", false},
    {"one byte more", "[[1,2],[3,4]]", 9, 59, "[[1,2]]", true},
    {"a long first row keeps its short cells", "[[12,\"яяяяяяяяяяяяяя\"]]", 9, 66, "[[12,\"яяя…\"]]", true},
    {"no room for any row", "[[1,2]]", 9, 50, "[]", true},
};

TEST(caps)
{
    EACH_ROW (row, limits) {
        const json *result = filled(parsed(row->rows), row->max_rows, row->max_bytes);
        expect_text(row->name, printed(json_get(result, "rows")), row->want);
        assert_int_equal(json_is_true(json_get(result, "truncated")), row->is_truncated);
    }
}

TEST(the_written_result_always_fits)
{
    const json *rows =
        parsed("[[\"\\n\\n\\n\\n\\\"ёжик\\\" в тумане\",{\"deep\":[1,2,3,4,5,6,7,8,9]}],[1,2],[3,null]]");
    for (size_t max_bytes = 49; max_bytes < 160; max_bytes++)
        assert_in_range(strlen(printed(filled(rows, 9, max_bytes))), 0, max_bytes);
}

TEST(numbers_keep_their_digits)
{
    static const char *const cases[][2] = {
        {"1990.50", "1990.50"}, {"18446744073709551615", "18446744073709551615"},
        {"00042", "42"},        {"1e+100", "1e+100"},
        {"NaN", "\"NaN\""},     {"-inf", "\"-Infinity\""},
    };
    EACH_ROW (row, cases)
        expect_text((*row)[0], printed(table_number(arena, slice_of((*row)[0]))), (*row)[1]);
}

RUN_TESTS(cmocka_unit_test(caps), cmocka_unit_test(the_written_result_always_fits),
          cmocka_unit_test(numbers_keep_their_digits))
