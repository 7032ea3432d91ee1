#include "call/phrase_cache.h"
#include "support.h"

static struct slice audio_of(size_t bytes)
{
    return (struct slice){arena_alloc(arena, bytes), bytes};
}

TEST(the_phrase_that_was_used_longest_ago_makes_room)
{
    struct phrase_cache *cache = phrase_cache_new(arena);
    struct slice half = audio_of(PHRASE_CACHE_MAX_BYTES / 2);
    phrase_cache_put(cache, "greeting", half);
    phrase_cache_put(cache, "filler", half);
    assert_int_equal(phrase_cache_get(cache, "greeting").length, half.length);
    phrase_cache_put(cache, "goodbye", slice_of("zz"));
    assert_int_equal(phrase_cache_get(cache, "filler").length, 0);
    assert_int_equal(phrase_cache_get(cache, "greeting").length, half.length);
    assert_true(slice_equal(phrase_cache_get(cache, "goodbye"), slice_of("zz")));
    assert_int_equal(cache->bytes, half.length + 2);
}

RUN_TESTS(cmocka_unit_test(the_phrase_that_was_used_longest_ago_makes_room))
