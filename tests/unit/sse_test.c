#include "net/sse.h"
#include "support.h"

#include <sys/param.h>

static const struct {
    const char *name, *stream, *want;
} cases[] = {
    {"lines of data join", "data: a\ndata:b\ndata:  c\n\n", "[message||a\nb\n c]"},
    {"every line ending", "data: a\r\n\r\ndata: b\r\rdata: c\n\n", "[message||a][message||b][message||c]"},
    {"a name lasts one event, and an id until the next", "event: x\nid: 7\ndata\n\ndata: b\n\n", "[x|7|][message|7|b]"},
    {"comments, and events without data", ": ping\n\nevent: x\n\ndata: a\n\n", "[message||a]"},
    {"a BOM",
     "\xEF\xBB\xBF"
     "data: я\n\n",
     "[message||я]"},
    {"no blank line at the end", "data: a", "[message||a]"},
};

static bool note_event(void *seen, const struct sse_event *event)
{
    buffer_format(seen, "[%s|%s|%s]", event->name, event->id, event->data.data);
    return true;
}

TEST(events_are_the_same_wherever_the_bytes_break)
{
    EACH_ROW (row, cases) {
        for (size_t piece = 1, length = strlen(row->stream); piece <= length; piece++) {
            struct buffer seen = {.arena = arena};
            struct sse_reader reader = {100, note_event, &seen};
            for (size_t at = 0; at < length; at += piece)
                assert_int_equal(sse_read(&reader, (struct slice){row->stream + at, MIN(piece, length - at)}),
                                 SSE_MORE);
            sse_finish(&reader);
            sse_reader_free(&reader);
            expect_text(row->name, buffer_text(&seen), row->want);
        }
    }
}

TEST(an_event_has_a_limit_across_its_lines)
{
    struct sse_reader reader = {20, note_event, &(struct buffer){.arena = arena}};
    assert_int_equal(sse_read(&reader, slice_of("data: 12345678\ndata: 12345678\n")), SSE_TOO_LARGE);
    sse_reader_free(&reader);
}

RUN_TESTS(cmocka_unit_test(events_are_the_same_wherever_the_bytes_break),
          cmocka_unit_test(an_event_has_a_limit_across_its_lines))
