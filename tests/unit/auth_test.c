#include "net/form.h"
#include "support.h"
#include "tool/auth/challenge.h"
#include "tool/auth/scope.h"

static const struct {
    const char *name, *header, *want;
} challenge_cases[] = {
    {"none", NULL, "{}"},
    {"bare", "Bearer", "{}"},
    {"quoted", "Bearer error=\"insufficient_scope\", scope=\"a b\"",
     "{\"error\":\"insufficient_scope\",\"scope\":\"a b\"}"},
    {"unquoted, spaced and in any case", "bearer SCOPE = a,Error=x", "{\"scope\":\"a\",\"error\":\"x\"}"},
    {"a name inside a value is no parameter", "Bearer error_description=\"use \\\"x\\\", scope=admin\"", "{}"},
    {"only Bearer's own", "Basic scope=a, Negotiate YQ==, Bearer scope=b, DPoP scope=c", "{\"scope\":\"b\"}"},
    {"a comma in an address", "Bearer resource_metadata=\"https://a/?x=1,2\"",
     "{\"resource_metadata\":\"https://a/?x=1,2\"}"},
    {"cut off", "Bearer scope=\"a\\", "{\"scope\":\"a\\\\\"}"},
    {"not UTF-8", "Bearer scope=\"\xff\"", "{}"},
};

TEST(challenges_are_read)
{
    EACH_ROW (row, challenge_cases)
        expect_text(row->name, printed(challenge_parse(arena, row->header)), row->want);
}

TEST(any_header_gives_a_challenge_that_can_be_stored)
{
    static const char *const pieces[] = {"Bearer", "scope", "error", "=", "\"", "\\", ",", " ", "я", "\xd1"};
    for (int round = 0; round < 5000; round++) {
        struct buffer header = {.arena = arena};
        for (unsigned count = random_below(14); count; count--)
            buffer_add_text(&header, pieces[random_below(COUNT_OF(pieces))]);
        const json *challenge = challenge_parse(arena, buffer_text(&header));
        assert_true(json_equal(challenge, parsed(printed(challenge))));
    }
}

TEST(scopes_are_sets_of_whole_words)
{
    assert_true(scope_covers(" read  write", "write read"));
    assert_true(scope_covers(NULL, NULL));
    assert_false(scope_covers("read:all", "read"));
    expect_text("union", scope_union(arena, "a  b", " b c a"), "a b c");
    expect_text("empty", scope_union(arena, " ", NULL), NULL);
}

static const struct {
    const char *name, *url, *want;
} query_cases[] = {
    {"no query", "http://a/p", "http://a/p?key=s%26"},
    {"others stay as they are", "http://a/?x=%5B&keys=1", "http://a/?x=%5B&keys=1&key=s%26"},
    {"every spelling of the name goes", "http://a/?key=1&x&%6Bey=2&key", "http://a/?x&key=s%26"},
    {"a fragment cannot swallow it", "http://a/?x=1#y?z", "http://a/?x=1&key=s%26"},
};

TEST(a_key_takes_its_place_in_a_query)
{
    EACH_ROW (row, query_cases)
        expect_text(row->name, form_set_query(arena, row->url, parsed("{\"key\": \"s&\"}")), row->want);
}

RUN_TESTS(cmocka_unit_test(challenges_are_read), cmocka_unit_test(any_header_gives_a_challenge_that_can_be_stored),
          cmocka_unit_test(scopes_are_sets_of_whole_words), cmocka_unit_test(a_key_takes_its_place_in_a_query))
