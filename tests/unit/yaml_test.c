#include "base/yaml.h"
#include "support.h"

static const struct {
    const char *name, *yaml, *want;
} documents[] = {
    {"YAML 1.1's booleans are text", "[no, on, Yes, true, FALSE]", "[\"no\",\"on\",\"Yes\",true,false]"},
    {"times and dates are text", "[12:30, 2027-01-31, 1.2.3]", "[\"12:30\",\"2027-01-31\",\"1.2.3\"]"},
    {"codes and phones are text", "[007, +79161234567]", "[\"007\",\"+79161234567\"]"},
    {"numbers", "[0, -5, 1.50, 1e3, .5, 0x1F]", "[0,-5,1.50,1e3,0.5,31]"},
    {"quotes and tags make text", "['1', !!str true, \"\"]", "[\"1\",\"true\",\"\"]"},
    {"nulls", "{a: , b: ~, c: null}", "{\"a\":null,\"b\":null,\"c\":null}"},
    {"a key is always text", "{200: a, true: b}", "{\"200\":\"a\",\"true\":\"b\"}"},
    {"own keys win over merged ones", "- &a {x: 1, y: 1}\n- {<<: *a, y: 2}", "[{\"x\":1,\"y\":1},{\"y\":2,\"x\":1}]"},
    {"a closing marker", "---\na: 1\n---\n", "{\"a\":1}"},
    {"only a comment", "# nothing", "null"},
};

TEST(reading)
{
    EACH_ROW (row, documents) {
        json *value = NULL;
        expect_success(row->name, yaml_parse(arena, slice_of(row->yaml), &value, NULL));
        expect_text(row->name, printed(value), row->want);
    }
}

static struct error *refusal(const char *yaml)
{
    json *value;
    return yaml_parse(arena, slice_of(yaml), &value, NULL);
}

TEST(limits)
{
    struct buffer bomb = {.arena = arena}, deep = {.arena = arena}, chain = {.arena = arena};
    buffer_add_text(&bomb, "a0: &a0 x\n");
    buffer_add_text(&chain, "a0: &a0 x\n");
    for (int i = 1; i < 200; i++) {
        buffer_format(&bomb, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
        buffer_format(&chain, "a%d: &a%d [*a%d]\n", i, i, i - 1);
        buffer_add_byte(&deep, '[');
    }
    expect_error("an alias bomb", refusal(buffer_text(&bomb)), "aliases expand");
    expect_error("nesting", refusal(buffer_text(&deep)), "nested deeper");
    expect_error("nesting by aliases", refusal(buffer_text(&chain)), "nested deeper");
    expect_error("an alias inside its anchor", refusal("&a [*a]"), "no finished anchor");
    expect_error("two documents", refusal("a: 1\n---\nb: 2"), "second YAML document");
}

TEST(lines)
{
    json *value;
    struct yaml_lines *found;
    expect_success("parse", yaml_parse(arena, slice_of("a:\n  b/c:\n    - x\n    - y\nd: 1"), &value, &found));
    assert_int_equal(yaml_line(found, "/a/b~1c/1"), 4);
    assert_int_equal(yaml_line(found, "/a/b~1c/missing"), 2);
    assert_int_equal(yaml_line(found, "/d"), 5);
}

TEST(any_text_survives_writing_and_reading)
{
    const char *const pieces[] = {"",   " ", "\n", "\r", "\t",   ":",  "#", "-", "'", "\"",
                                  "\\", "1", "e",  ".",  "null", "<<", "я", "*", "{"};
    for (int round = 0; round < 3000; round++) {
        struct buffer text = {.arena = arena}, written = {.arena = arena};
        for (unsigned count = random_below(5); count > 0; count--)
            buffer_add_text(&text, pieces[random_below(COUNT_OF(pieces))]);
        json *value = json_new_object(arena), *read = NULL;
        json_set_text(arena, value, buffer_text(&text), buffer_text(&text));
        yaml_write(&written, value);
        expect_success(buffer_text(&written), yaml_parse(arena, buffer_slice(&written), &read, NULL));
        expect_text(buffer_text(&written), printed(read), printed(value));
    }
}

RUN_TESTS(cmocka_unit_test(reading), cmocka_unit_test(limits), cmocka_unit_test(lines),
          cmocka_unit_test(any_text_survives_writing_and_reading))
