/* What the official suite does not cover: messages, faulty schemas, and the bound on effort. */
#include "base/yaml.h"
#include "schema/schema.h"
#include "support.h"

static struct error *validate(const char *schema_text, const json *value)
{
    const struct schema *schema;
    struct error *errors = schema_compile(arena, yaml_parse_embedded(arena, schema_text), NULL, &schema);
    return errors ? errors : schema_validate(arena, schema, value);
}

static const struct {
    const char *name, *schema, *value, *want;
} cases[] = {
    {"every fault has its pointer", "{items: {required: [a], properties: {b: {maximum: 1}}}}", "[{\"a\":0},{\"b\":2}]",
     "/1/b: must be at most 1; /1/a: \"a\" is required"},
    {"the one branch of the right type explains", "{anyOf: [{type: 'null'}, {type: string, format: date}]}",
     "\"2027-02-30\"", "must be a real date"},
    {"several branches are listed", "{oneOf: [{required: [phone]}, {required: [email]}]}", "{}",
     "\"phone\" is required; or /email"},
    {"64-bit integers compare exactly", "{maximum: 9007199254740992}", "9007199254740993", "must be at most"},
    {"prices are multiples of a cent", "{multipleOf: 0.01}", "19.99", NULL},
    {"length is in characters", "{maxLength: 2}", "\"я🦔\"", NULL},
    {"a Cyrillic domain", "{format: email}", "\"info@пример.рф\"", NULL},
    {"$ is the very end", "{pattern: '^a$'}", "\"a\\n\"", "must match"},
    {"a ring of references", "{$ref: '#/$defs/a', $defs: {a: {$ref: '#/$defs/b'}, b: {$ref: '#/$defs/a'}}}", "1",
     "back to itself"},
    {"recursion through a value is no ring", "{items: {$ref: '#'}}", "[[[]]]", NULL},
    {"nothing is fetched", "{$ref: 'https://schemas.example/a.json'}", "1", "nothing is fetched"},
    {"a broken pattern", "{pattern: '('}", "1", "/pattern: not a valid regular expression"},
    {"a pattern that backtracks without end", "{not: {pattern: '^(a+)+$'}}",
     "\"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab\"", "too much work"},
};

TEST(verdicts)
{
    EACH_ROW (row, cases) {
        struct error *errors = validate(row->schema, parsed(row->value));
        if (row->want)
            expect_error(row->name, errors, row->want);
        else
            expect_success(row->name, errors);
    }
}

TEST(exponential_branches_are_given_up)
{
    struct buffer schema = {.arena = arena};
    buffer_add_text(&schema, "$ref: '#/$defs/60'\n$defs:\n  0: {type: string}\n");
    for (int i = 1; i <= 60; i++)
        buffer_format(&schema, "  %d: {anyOf: [{$ref: '#/$defs/%d'}, {$ref: '#/$defs/%d'}]}\n", i, i - 1, i - 1);
    expect_error("2^60 branches", validate(buffer_text(&schema), parsed("1")), "too much work");
}

TEST(a_long_array_is_checked_for_repeats_within_the_bound)
{
    json *items = json_new_array(arena);
    for (int i = 0; i < 50000; i++)
        json_push(arena, items, json_new_integer(arena, i));
    expect_success("distinct", validate("{uniqueItems: true}", items));
    json_push(arena, items, parsed("7.0"));
    expect_error("repeated", validate("{uniqueItems: true}", items), "twice");
}

RUN_TESTS(cmocka_unit_test(verdicts), cmocka_unit_test(exponential_branches_are_given_up),
          cmocka_unit_test(a_long_array_is_checked_for_repeats_within_the_bound))
