#include "channel/text/rich_text.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

static void add_escaped(struct buffer *out, struct slice text, const struct dialect *dialect)
{
    for (const char *byte = text.data; byte < text.data + text.length; byte++) {
        const char *entity = *byte == '&' ? "&amp;" : *byte == '<' ? "&lt;" : *byte == '>' ? "&gt;" : NULL;
        if (entity && dialect->is_html)
            buffer_add_text(out, entity);
        else
            buffer_add_byte(out, *byte);
    }
}

static void open_mark(struct buffer *out, const struct mark *mark, const struct dialect *dialect)
{
    if (mark->style == STYLE_LINK && dialect->is_html) {
        buffer_add_text(out, "<a href=\"");
        add_escaped(out, slice_of(mark->url), dialect);
        buffer_add_text(out, "\">");
    }
    buffer_add(out, slice_of(dialect->opens[mark->style]));
}

static void close_mark(struct buffer *out, const struct mark *mark, struct slice text, const struct dialect *dialect)
{
    buffer_add(out, slice_of(dialect->closes[mark->style]));
    if (mark->style != STYLE_LINK)
        return;
    if (dialect->is_html)
        buffer_add_text(out, "</a>");
    else if (!slice_equal((struct slice){text.data + mark->from, mark->to - mark->from}, slice_of(mark->url)))
        buffer_format(out, " (%s)", mark->url);
}

struct slice rich_text_write(struct arena *arena, const struct rich_text *text, const struct dialect *dialect)
{
    struct buffer out = {.arena = arena};
    const struct mark **open = ARENA_ARRAY(arena, const struct mark *, text->marks.count + 1);
    size_t depth = 0, next = 0;
    for (size_t at = 0; at <= text->text.length; at++) {
        while (depth && open[depth - 1]->to <= at)
            close_mark(&out, open[--depth], text->text, dialect);
        while (next < text->marks.count && text->marks.items[next].from <= at)
            open_mark(&out, open[depth++] = &text->marks.items[next++], dialect);
        if (at < text->text.length)
            add_escaped(&out, (struct slice){text->text.data + at, 1}, dialect);
    }
    return buffer_slice(&out);
}

static size_t units_begun_by(unsigned char byte)
{
    return byte >= 0xF0 ? 2 : (byte & 0xC0) != 0x80;
}

size_t text_count_units(struct slice text)
{
    size_t units = 0;
    for (size_t i = 0; i < text.length; i++)
        units += units_begun_by(text.data[i]);
    return units;
}

static struct rich_text clip(struct arena *arena, const struct rich_text *text, size_t from, size_t to)
{
    while (to > from && isspace((unsigned char)text->text.data[to - 1]))
        to--;
    struct rich_text part = {.text = {text->text.data + from, to - from}};
    LIST_EACH (mark, text->marks)
        if (MAX(mark->from, from) < MIN(mark->to, to))
            LIST_PUSH(arena, part.marks,
                      (struct mark){.style = mark->style,
                                    .from = MAX(mark->from, from) - from,
                                    .to = MIN(mark->to, to) - from,
                                    .url = mark->url});
    return part;
}

/* A break in the first quarter would leave a scrap, such as a heading alone. */
static size_t find_break(struct slice text, size_t most_bytes)
{
    static const char *const breaks[] = {"\n\n", "\n", ". ", " "};
    for (size_t i = 0; i < COUNT_OF(breaks); i++) {
        size_t length = strlen(breaks[i]);
        for (size_t end = most_bytes; end > most_bytes / 4 + length; end--)
            if (!memcmp(text.data + end - length, breaks[i], length))
                return end;
    }
    return most_bytes;
}

struct rich_text rich_text_cut(struct arena *arena, const struct rich_text *text, size_t max_units,
                               struct rich_text *rest)
{
    struct slice all = text->text;
    size_t end = 0;
    for (size_t units = 0; end < all.length && (units += units_begun_by(all.data[end])) <= max_units;)
        end++;
    end = end < all.length ? find_break(all, end) : end;
    struct rich_text start = clip(arena, text, 0, end);
    while (end < all.length && all.data[end] == '\n')
        end++;
    *rest = clip(arena, text, end, all.length);
    return start;
}
