/* Turns a table into rows that each make sense alone. */
#include "document/reader/grid.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_NAME_CHARACTERS = 100, MAX_SECTION_CHARACTERS = 150, ROWS_LOOKED_AT = 20 };

struct table {
    const struct grid *grid;
    size_t width; /* the most cells that a row fills */
    const struct grid_row *header;
    const char *names[GRID_MAX_COLUMNS];
    struct document_block section; /* a row of one cell, which heads those below */
    bool is_section_used, has_rows;
};

static bool is_own(const struct cell *cell)
{
    return cell->text && !cell->continues_left;
}

static size_t count_filled(const struct grid_row *row)
{
    size_t filled = 0;
    LIST_EACH (cell, row->cells)
        filled += is_own(cell);
    return filled;
}

/* "1 500 руб." is one. "1 month" and a year may name a column. */
static bool is_amount(const char *text)
{
    int64_t year;
    if (!text || (text_to_integer(text, &year) && year >= 1990 && year <= 2100))
        return false;
    size_t digits = 0, others = 0;
    for (const char *at = text; *at; at++) {
        digits += isdigit((unsigned char)*at) != 0;
        others += isalpha((unsigned char)*at) || (*at & 0xC0) == 0xC0;
    }
    return digits && digits >= others;
}

static size_t count_amounts(const struct grid_row *row)
{
    size_t amounts = 0;
    LIST_EACH (cell, row->cells)
        amounts += is_own(cell) && is_amount(cell->text);
    return amounts;
}

static bool may_name_columns(const struct grid_row *row)
{
    LIST_EACH (cell, row->cells)
        if (cell->text && (text_count_characters(slice_of(cell->text)) > MAX_NAME_CHARACTERS ||
                           (text_ends_with(cell->text, "?") && cell == row->cells.items)))
            return false;
    return count_filled(row) > 1 && !count_amounts(row);
}

static bool has_amounts_below(const struct table *table, const struct grid_row *row)
{
    const struct grid_row *end = table->grid->rows.items + table->grid->rows.count;
    size_t rows = 0, with_amounts = 0;
    for (const struct grid_row *below = row + 1; below < end && below <= row + ROWS_LOOKED_AT; below++) {
        rows += count_filled(below) > 1;
        with_amounts += count_filled(below) > 1 && count_amounts(below);
    }
    return with_amounts * 3 > rows * 2;
}

static bool has_spans(const struct grid_row *row)
{
    LIST_EACH (cell, row->cells)
        if (cell->continues_left)
            return true;
    return false;
}

/* Two columns of words may be questions and answers, or names and values, with no header at all. */
static bool is_header(const struct table *table, const struct grid_row *row)
{
    if (row + 1 == table->grid->rows.items + table->grid->rows.count)
        return false;
    if (row->is_marked_header && !table->header)
        return true;
    if (!may_name_columns(row))
        return false;
    bool is_wide = count_filled(row) * 2 > table->width || has_spans(row);
    bool follows_gap = row != table->grid->rows.items && !count_filled(row - 1);
    if (table->header)
        return follows_gap && count_filled(row) >= count_filled(row + 1) &&
               (has_amounts_below(table, row) || count_filled(row) != count_filled(table->header));
    if (table->has_rows && !follows_gap)
        return count_filled(row) > count_filled(row - 1) && has_amounts_below(table, row);
    return is_wide && (table->width > 2 || has_amounts_below(table, row) ||
                       text_has_word("Question question Q Вопрос вопрос", slice_of(row->cells.items[0].text)));
}

/* Under the names of groups of columns, which are merged cells or are simply fewer. */
static bool continues_header(const struct table *table, const struct grid_row *row)
{
    return table->header && row == table->header + 1 && may_name_columns(row) &&
           (has_spans(table->header) || count_filled(row) > count_filled(table->header)) &&
           (row->is_marked_header || has_amounts_below(table, row));
}

static bool repeats_header(const struct table *table, const struct grid_row *row)
{
    if (!table->header || count_filled(row) != count_filled(table->header))
        return false;
    for (size_t i = 0; i < MIN(row->cells.count, table->header->cells.count); i++)
        if (!slice_equal(slice_of(row->cells.items[i].text), slice_of(table->header->cells.items[i].text)))
            return false;
    return true;
}

static void add_names(struct table *table, const struct grid_row *row)
{
    struct arena *arena = table->grid->arena;
    for (size_t i = 0; i < row->cells.count; i++) {
        char *name = text_copy(arena, row->cells.items[i].text);
        for (char *line_end = name; line_end && (line_end = strchr(line_end, '\n'));)
            *line_end = ' ';
        if (name && !text_equal(name, table->names[i]))
            table->names[i] = table->names[i] ? text_format(arena, "%s, %s", table->names[i], name) : name;
    }
}

static void end_section(struct table *table)
{
    if (table->section.text && !table->is_section_used)
        output_block(table->section);
    table->section.text = NULL;
    table->is_section_used = false;
}

static void take_lone_cell(struct table *table, const struct grid_row *row)
{
    const struct cell *cell = row->cells.items;
    while (!is_own(cell))
        cell++;
    struct document_block block = {.kind = BLOCK_PARAGRAPH, .page = row->page, .text = cell->text};
    if (table->width < 2 || text_count_characters(slice_of(cell->text)) > MAX_SECTION_CHARACTERS) {
        output_block(block);
        return;
    }
    end_section(table);
    table->section = block;
}

static void take_row(struct table *table, const struct grid_row *row)
{
    struct buffer cells = {0}, text = {0};
    for (size_t i = 0; i < row->cells.count; i++) {
        const struct cell *cell = &row->cells.items[i];
        if (!is_own(cell))
            continue;
        buffer_join(&cells, table->header ? "; " : " — ", "");
        if (table->names[i])
            buffer_format(&cells, "%s%s ", table->names[i], text_ends_with(table->names[i], ":") ? "" : ":");
        buffer_format(&cells, "%s%s%s", cell->text, cell->unit ? " " : "", cell->unit ? cell->unit : "");
    }
    buffer_format(&text, "%s\n%s", table->section.text ? table->section.text : "", buffer_text(&cells));
    output_block((struct document_block){.kind = BLOCK_ROW, .page = row->page, .text = buffer_text(&text)});
    table->is_section_used = table->has_rows = true;
    buffer_free(&cells);
    buffer_free(&text);
}

void grid_output_table(const struct grid *grid)
{
    struct table table = {.grid = grid};
    LIST_EACH (row, grid->rows)
        table.width = MAX(table.width, count_filled(row));
    LIST_EACH (row, grid->rows) {
        size_t filled = count_filled(row);
        if (!filled || repeats_header(&table, row))
            continue;
        if (filled == 1) {
            take_lone_cell(&table, row);
        } else if (continues_header(&table, row)) {
            add_names(&table, row);
        } else if (is_header(&table, row)) {
            memset((void *)table.names, 0, sizeof table.names);
            add_names(&table, table.header = row);
            if (table.is_section_used)
                end_section(&table);
            /* A title above the header is about the whole table, and would otherwise end at its first section. */
            if (table.section.text && count_filled(row + 1) == 1)
                end_section(&table);
        } else {
            take_row(&table, row);
        }
    }
    end_section(&table);
}
