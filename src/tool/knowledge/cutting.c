#include "tool/knowledge/cutting.h"

#include <string.h>

/* In characters. Paragraphs are joined up to the first; one above the second is divided. A row has more room. */
enum { JOINED_LENGTH = 500, LONGEST_PASSAGE = 1300, LONGEST_ROW = 3000, LONGEST_PATH = 300, ROW_NAME_BYTES = 200 };

struct cutter {
    struct arena *arena;
    struct passages passages;
    struct document_block headings[BLOCK_LEVELS]; /* those in force */
    const struct document_block *bare_heading;    /* the last one, while nothing stands under it */
    struct buffer body;
    int page;
};

static size_t length_of(const char *text)
{
    return text_count_characters(slice_of(text));
}

/* If they are too long together, the nearest ones. */
static void write_headings(const struct cutter *cutter, struct buffer *text)
{
    int first = BLOCK_LEVELS;
    for (size_t length = 0; first > 0 && (length += length_of(cutter->headings[first - 1].text)) <= LONGEST_PATH;)
        first--;
    for (int level = first; level < BLOCK_LEVELS; level++)
        if (cutter->headings[level].text)
            buffer_join(text, " › ", cutter->headings[level].text);
}

static void add_passage(struct cutter *cutter, const char *lead, struct slice body, int page)
{
    struct buffer text = {0};
    write_headings(cutter, &text);
    if (lead)
        buffer_join(&text, "\n", lead);
    if (body.length)
        buffer_join(&text, "\n", "");
    buffer_add(&text, body);
    LIST_PUSH(cutter->arena, cutter->passages.list,
              (struct passage){.text = slice_copy(cutter->arena, buffer_slice(&text)), .page = page});
    buffer_free(&text);
    cutter->bare_heading = NULL;
}

static void end_body(struct cutter *cutter)
{
    if (cutter->body.length)
        add_passage(cutter, NULL, buffer_slice(&cutter->body), cutter->page);
    buffer_truncate(&cutter->body, 0);
}

/* The last good place in the second half of so many bytes: after a line or a sentence, or else after a word. */
static size_t find_break(struct slice text, size_t most)
{
    size_t word_end = 0;
    for (size_t end = most; end > most / 2; end--) {
        if (text.data[end] == '\n' || (text.data[end] == ' ' && strchr(".!?;", text.data[end - 1])))
            return end;
        word_end = !word_end && text.data[end] == ' ' ? end : word_end;
    }
    return word_end ? word_end : text_shorten(text, most).length;
}

/* Into parts of about one length. Those of a row all begin with its start, which names it. */
static void add_divided(struct cutter *cutter, const struct document_block *block, size_t longest)
{
    struct slice rest = slice_of(block->text);
    size_t parts = (text_count_characters(rest) + longest - 1) / longest;
    size_t share = (rest.length / parts) + (rest.length / parts / 6); /* breaks come early */
    const char *lead = NULL;
    while (rest.length > share) {
        size_t end = find_break(rest, share);
        add_passage(cutter, lead, (struct slice){rest.data, end}, block->page);
        rest = slice_trim((struct slice){rest.data + end, rest.length - end});
        lead = block->kind == BLOCK_ROW ? text_excerpt(cutter->arena, slice_of(block->text), ROW_NAME_BYTES) : NULL;
    }
    if (rest.length)
        add_passage(cutter, lead, rest, block->page);
}

/* A heading with nothing under it may be all that is said of something, such as a telephone number in bold. */
static void keep_bare_heading(struct cutter *cutter, int next_level)
{
    if (cutter->bare_heading && cutter->bare_heading->level >= next_level)
        add_passage(cutter, NULL, slice_of(""), cutter->bare_heading->page);
}

static void take_heading(struct cutter *cutter, const struct document_block *block)
{
    end_body(cutter);
    keep_bare_heading(cutter, block->level);
    for (int level = block->level; level < BLOCK_LEVELS; level++)
        cutter->headings[level].text = NULL;
    cutter->headings[block->level] = *block;
    cutter->bare_heading = block;
}

/* In a FAQ with no headings, a question begins a passage and its answer stays with it. */
static void take_paragraph(struct cutter *cutter, const struct document_block *block)
{
    const char *body = buffer_text(&cutter->body);
    size_t length = length_of(block->text), joined = length + length_of(body);
    bool is_led_in = (text_ends_with(body, "?") || text_ends_with(body, ":")) && joined - length < JOINED_LENGTH;
    bool begins_with_question = strcspn(block->text, "?") + 1 == strcspn(block->text, "\n");
    if (!is_led_in && (joined > JOINED_LENGTH || begins_with_question || block->page != cutter->page))
        end_body(cutter);
    cutter->page = cutter->body.length ? cutter->page : block->page;
    buffer_join(&cutter->body, "\n", block->text);
    if (length_of(buffer_text(&cutter->body)) <= LONGEST_PASSAGE)
        return;
    add_divided(cutter, &(struct document_block){.page = cutter->page, .text = buffer_text(&cutter->body)},
                LONGEST_PASSAGE);
    buffer_truncate(&cutter->body, 0);
}

struct passages cut_document(struct arena *arena, const struct document *document)
{
    struct cutter cutter = {.arena = arena};
    LIST_EACH (block, document->blocks) {
        if (!*block->text)
            continue;
        if (block->kind == BLOCK_HEADING) {
            take_heading(&cutter, block);
        } else if (block->kind == BLOCK_ROW) {
            end_body(&cutter);
            add_divided(&cutter, block, LONGEST_ROW);
        } else {
            take_paragraph(&cutter, block);
        }
    }
    end_body(&cutter);
    keep_bare_heading(&cutter, 0);
    buffer_free(&cutter.body);
    return cutter.passages;
}
