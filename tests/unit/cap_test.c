#include "support.h"
#include "tool/cap.h"

static json *random_value(unsigned depth)
{
    const char *const letters[] = {"a", "я", "🦔", "\"", "\n", "\x01"};
    unsigned kind = random_below(depth ? 4 : 2), count = random_below(kind == 1 ? 200 : 8);
    if (kind == 0)
        return json_new_integer(arena, random_below(1000000));
    json *container = kind == 2 ? json_new_array(arena) : json_new_object(arena);
    struct buffer text = {.arena = arena};
    for (unsigned i = 0; i < count; i++) {
        if (kind == 1)
            buffer_add_text(&text, letters[random_below(COUNT_OF(letters))]);
        else if (kind == 2)
            json_push(arena, container, random_value(depth - 1));
        else
            json_set(arena, container, text_format(arena, "ключ%u", i), random_value(depth - 1));
    }
    return kind == 1 ? json_new_slice(arena, buffer_slice(&text)) : container;
}

static bool is_part_of(const json *part, const json *whole)
{
    JSON_EACH (member, part)
        if (!is_part_of(member.value, member.key ? json_get(whole, member.key) : json_at(whole, member.index)))
            return false;
    if (json_is_string(part))
        return text_is_utf8(json_slice(part)) && text_starts_with(json_text(whole), json_text(part));
    return json_is_number(part) ? json_equal(part, whole) : json_type(part) == json_type(whole);
}

TEST(a_capped_result_fits_is_marked_and_invents_nothing)
{
    int capped_count = 0;
    for (int round = 0; round < 1000; round++) {
        const json *value = random_value(3);
        size_t limit = 128 + random_below(1000);
        const json *capped = cap_result(arena, value, limit);
        if (capped == value) {
            assert_in_range(json_to_text(arena, value).length, 0, limit);
            continue;
        }
        capped_count++;
        assert_in_range(json_print(arena, capped).length, 0, limit);
        assert_true(json_is_true(json_get(capped, "truncated")) && is_part_of(json_get(capped, "start"), value));
    }
    assert_true(capped_count > 200);
}

RUN_TESTS(cmocka_unit_test(a_capped_result_fits_is_marked_and_invents_nothing))
