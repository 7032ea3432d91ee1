/* Runs become pieces (a paragraph or a cell), pieces side by side a band, and bands one under another a table. */
#include "document/reader/formats.h"
#include "document/reader/grid.h"
#include "document/reader/pdf.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <utf8proc.h>

enum { MAX_SIZE = 100, MAX_CELL_BYTES = 1500, MAX_MARK_BYTES = 4, MAX_CELL_LINES = 12 };

struct piece {
    struct buffer text;
    struct box box;
    struct run last; /* line */
};

struct band {
    LIST(struct piece) pieces;
    struct box box;
    int page;
};

struct layout {
    struct arena *arena;
    float body_size;
    LIST(struct band) bands;
};

struct box box_join(struct box one, struct box other)
{
    return (struct box){.left = fminf(one.left, other.left),
                        .top = fmaxf(one.top, other.top),
                        .right = fmaxf(one.right, other.right),
                        .bottom = fminf(one.bottom, other.bottom)};
}

static float overlap(struct box one, struct box other)
{
    return fminf(one.right, other.right) - fmaxf(one.left, other.left);
}

/* Lines */

/* How many runs from this one on are words of one line: no rule parts them, and their gaps are narrow and all alike. */
static size_t count_spread_words(const struct run *runs, size_t count)
{
    size_t words = 1;
    for (; words < count; words++) {
        const struct run *run = &runs[words];
        float gap = run->box.left - run[-1].box.right, first_gap = runs[1].box.left - runs->box.right;
        if (run->page != runs->page || fabsf(run->box.bottom - runs->box.bottom) > 1 || run->is_after_rule || gap < 0 ||
            gap > 3 * run->size || fabsf(gap - first_gap) > 0.04F * run->size)
            break;
    }
    return words > 2 ? words : 1;
}

/* Justified and typewritten text may be drawn word by word, and would look like a row. */
static void join_spread_words(struct arena *arena, struct runs *runs)
{
    struct run *items = runs->list.items;
    size_t kept = 0;
    for (size_t i = 0; i < runs->list.count;) {
        struct run line = items[i];
        struct buffer text = {.arena = arena};
        for (size_t end = i + count_spread_words(items + i, runs->list.count - i); i < end; i++) {
            buffer_join(&text, " ", items[i].text);
            line.box.right = items[i].box.right;
            line.ends_in_break = items[i].ends_in_break;
        }
        line.text = buffer_text(&text);
        items[kept++] = line;
    }
    runs->list.count = kept;
}

/* Bands */

static float commonest_size(const struct runs *runs)
{
    size_t bytes[MAX_SIZE * 2] = {0}, best = 0;
    LIST_EACH (run, runs->list) {
        size_t step = run->size > 0 && run->size < MAX_SIZE - 1 ? lroundf(run->size * 2) : 0;
        if ((bytes[step] += strlen(run->text)) > bytes[best])
            best = step;
    }
    return (float)best / 2;
}

static bool is_beside(const struct band *band, const struct run *run)
{
    const struct piece *last = &band->pieces.items[band->pieces.count - 1];
    return run->page == band->page && run->box.left >= last->box.right - 1 && last->text.length < MAX_CELL_BYTES &&
           run->box.top > band->box.bottom + (0.2F * run->size) && run->box.bottom < band->box.top + (3 * run->size);
}

static bool share_middle(struct box one, struct box other)
{
    return fabsf((one.top + one.bottom) - (other.top + other.bottom)) < 2;
}

/* Whether the last piece, with this line and those under it, would be level with a cell beside it. */
static bool fills_cell(const struct band *band, const struct run *run, const struct run *end)
{
    const struct piece *last = &band->pieces.items[band->pieces.count - 1];
    struct box cell = box_join(last->box, run->box);
    const struct run *next = run + 1;
    for (; next < end && next < run + MAX_CELL_LINES && next->page == run->page && overlap(next->box, cell) > 0 &&
           next->box.top < cell.bottom + 1;
         next++)
        cell = box_join(cell, next->box);
    if (band->pieces.count > 1 && share_middle(cell, last[-1].box))
        return true;
    return next < end && next->page == run->page && next->box.left > cell.right &&
           (share_middle(cell, next->box) || fabsf(cell.top - next->box.top) < 1);
}

static bool is_next_line(const struct band *band, const struct run *run, const struct run *end)
{
    const struct piece *last = &band->pieces.items[band->pieces.count - 1];
    float step = last->last.box.bottom - run->box.bottom;
    bool stays_in_column = band->pieces.count < 2 || run->box.left > last[-1].box.right;
    return run->page == band->page && overlap(run->box, last->box) > 0 && stays_in_column && !run->is_under_rule &&
           step > 0.5F * run->size && fabsf(run->size - last->last.size) < 0.6F && run->is_bold == last->last.is_bold &&
           (step < 1.9F * run->size || (step < 2.6F * run->size && fills_cell(band, run, end)));
}

/* A bullet, or the number of a clause. */
static bool is_list_mark(const struct band *band)
{
    const char *text = buffer_text(&band->pieces.items[0].text);
    size_t number = strspn(text, "0123456789.");
    return band->pieces.count == 1 && (text_has_word("• ◦ ▪ ■ ● · – — - * o", slice_of(text)) ||
                                       (number > 1 && !text[number] && text[number - 1] == '.') ||
                                       (strlen(text) <= MAX_MARK_BYTES && text_ends_with(text, ")")));
}

static void extend(struct band *band, const struct run *run)
{
    struct piece *piece = &band->pieces.items[band->pieces.count - 1];
    /* A price list may be mere lines, each of which should stay one. */
    bool goes_on = band->pieces.count > 1 || run->box.bottom > piece->last.box.bottom - 1 ||
                   utf8proc_islower(text_take_character(slice_of(run->text), &(size_t){0}));
    buffer_join(&piece->text, piece->last.ends_in_break ? "" : goes_on ? " " : "\n", run->text);
    piece->box = box_join(piece->box, run->box);
    piece->last = *run;
    band->box = box_join(band->box, run->box);
}

/* A line of one cell just above a row is no part of that row's first cell, if the second cell begins only here. */
static bool begins_row(const struct band *band, const struct run *run, const struct run *next)
{
    const struct piece *last = &band->pieces.items[band->pieces.count - 1];
    return next && next->page == run->page && fabsf(next->box.bottom - run->box.bottom) < 0.2F * run->size &&
           next->box.left > run->box.right && band->pieces.count == 1 &&
           (last->box.right > next->box.left || last->last.box.bottom - run->box.bottom > 1.35F * run->size);
}

static void gather_bands(struct layout *layout, const struct runs *runs)
{
    struct arena *arena = layout->arena;
    LIST_EACH (run, runs->list) {
        const struct run *end = runs->list.items + runs->list.count, *next = run + 1 < end ? run + 1 : NULL;
        struct band *band = layout->bands.count ? &layout->bands.items[layout->bands.count - 1] : NULL;
        bool is_new_piece = true;
        if (band && is_beside(band, run)) {
            is_new_piece = !is_list_mark(band);
        } else if (band && is_next_line(band, run, end) && !begins_row(band, run, next)) {
            is_new_piece = false;
        } else {
            LIST_PUSH(arena, layout->bands, (struct band){.box = run->box, .page = run->page});
            band = &layout->bands.items[layout->bands.count - 1];
        }
        if (is_new_piece)
            LIST_PUSH(arena, band->pieces, (struct piece){.text.arena = arena, .box = run->box});
        extend(band, run);
    }
}

/* Blocks */

static bool is_large(const struct layout *layout, const struct piece *piece)
{
    return piece->last.size > layout->body_size * 1.12F;
}

static void output_piece(const struct layout *layout, const struct piece *piece)
{
    struct document_block block = {.page = piece->last.page, .text = buffer_text(&piece->text)};
    if (text_count_characters(slice_of(block.text)) <= MAX_MINOR_HEADING_CHARACTERS &&
        (is_large(layout, piece) || piece->last.is_bold)) {
        float times = piece->last.size / fmaxf(layout->body_size, 1);
        block.kind = BLOCK_HEADING;
        block.level = is_large(layout, piece) ? (int)fmaxf(0, 6.5F - (6 * (times - 1))) : MINOR_HEADING;
    }
    output_block(block);
}

/* A short line between two rows heads a section of the same table. */
static size_t count_rows(const struct layout *layout, size_t first)
{
    const struct band *bands = layout->bands.items;
    size_t end = first;
    for (size_t i = first; i < layout->bands.count && i <= end + (end > first); i++) {
        const struct piece *piece = bands[i].pieces.items;
        if (bands[i].pieces.count > 1)
            end = i + 1;
        else if (is_large(layout, piece) ||
                 text_count_characters(buffer_slice(&piece->text)) > MAX_MINOR_HEADING_CHARACTERS)
            break;
    }
    return end - first;
}

/* The widest row gives the columns. Each grows to take in the cells that lie under it alone. */
static struct box *find_columns(struct arena *arena, const struct band *bands, size_t count, size_t *column_count)
{
    const struct band *widest = bands;
    for (const struct band *band = bands; band < bands + count; band++)
        widest = band->pieces.count > widest->pieces.count ? band : widest;
    *column_count = widest->pieces.count;
    struct box *columns = ARENA_ARRAY(arena, struct box, *column_count);
    for (size_t i = 0; i < *column_count; i++) {
        columns[i] = widest->pieces.items[i].box;
        for (const struct band *band = bands; band < bands + count; band++)
            if (band->pieces.count == *column_count)
                columns[i] = box_join(columns[i], band->pieces.items[i].box);
    }
    return columns;
}

static void output_table(struct arena *arena, const struct band *bands, size_t count)
{
    size_t column_count;
    const struct box *columns = find_columns(arena, bands, count, &column_count);
    struct grid grid = {.arena = arena};
    for (size_t row = 0, number = 0; number < count; row++, number++) {
        const struct band *band = &bands[number];
        size_t free_column = 0, pieces_left = band->pieces.count;
        bool is_bold = true;
        /* Tables that follow each other are told apart as in a sheet: by an empty row. */
        if (number && band->page == band[-1].page &&
            band[-1].box.bottom - band->box.top > 2 * band->pieces.items->last.size)
            row++;
        LIST_EACH (piece, band->pieces) {
            size_t best = free_column;
            for (size_t i = free_column; i + pieces_left <= column_count; i++)
                best = overlap(piece->box, columns[i]) > overlap(piece->box, columns[best]) ? i : best;
            *grid_cell(&grid, row, best) = cell_of_text(arena, buffer_text(&piece->text));
            free_column = best + 1;
            pieces_left--;
            is_bold &= piece->last.is_bold;
        }
        grid_row(&grid, row)->page = band->page;
        grid_row(&grid, row)->is_marked_header = is_bold && !number;
    }
    grid_output_table(&grid);
}

void pdf_layout_output(struct arena *arena, struct runs *runs, int page_count)
{
    join_spread_words(arena, runs);
    struct runs heads = pdf_take_running_heads(arena, runs, page_count);
    struct layout layout = {.arena = arena, .body_size = commonest_size(runs)};
    gather_bands(&layout, runs);
    for (size_t i = 0; i < layout.bands.count;) {
        size_t rows = count_rows(&layout, i);
        if (rows)
            output_table(arena, &layout.bands.items[i], rows);
        else
            output_piece(&layout, layout.bands.items[i].pieces.items);
        i += MAX(rows, 1);
    }
    LIST_EACH (run, heads.list)
        output_block((struct document_block){.page = run->page, .text = run->text});
}
