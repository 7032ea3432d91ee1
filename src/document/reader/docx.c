#include "base/map.h"
#include "document/reader/formats.h"
#include "document/reader/grid.h"

#include <string.h>
#include <strings.h>

enum { NO_HEADING = -1, BODY_OUTLINE_LEVEL = 9 };

struct word_file {
    struct arena *arena;
    struct map heading_levels; /* by the style's id */
};

struct words {
    struct buffer text;
    bool has_plain; /* some of them are not bold */
};

static bool is_on(const xmlNode *properties, const char *name)
{
    const xmlNode *flag = xml_child(properties, name);
    return flag && !text_has_word("0 false off", slice_of(xml_attribute(flag, "val")));
}

static int heading_level(const struct word_file *file, const xmlNode *properties, const xmlNode *style)
{
    int64_t outline = xml_integer(xml_child(properties, "outlineLvl"), "val", -1);
    if (outline >= 0)
        return outline < BODY_OUTLINE_LEVEL ? (int)outline + 1 : NO_HEADING;
    const int *level = map_get(&file->heading_levels, slice_of(xml_attribute(style, "val")).data);
    return level ? *level : NO_HEADING;
}

/* A style's id is in the author's language, but the names of Word's own styles are always English. */
static void visit_style(void *data, const xmlNode *node)
{
    struct word_file *file = data;
    const char *name = slice_of(xml_attribute(xml_child(node, "name"), "val")).data;
    int *level = ARENA_NEW(file->arena, int);
    *level = heading_level(file, xml_child(node, "pPr"), xml_child(node, "basedOn"));
    if (!strcasecmp(name, "title"))
        *level = 0;
    else if (!strncasecmp(name, "heading ", strlen("heading ")) && name[strlen("heading ")] >= '1')
        *level = name[strlen("heading ")] - '0';
    map_put(&file->heading_levels, slice_copy(file->arena, slice_of(xml_attribute(node, "styleId"))), level);
}

static bool is_withdrawn(const xmlNode *properties)
{
    return is_on(properties, "vanish") || is_on(properties, "strike") || is_on(properties, "dstrike");
}

/* Deleted, struck out and hidden words are left out. A text box is stored twice, the second time as a fallback. */
static void gather(struct words *words, const xmlNode *node)
{
    XML_EACH (child, node) {
        if (xml_is(child, "t")) {
            buffer_add_text(&words->text, xml_text(child));
            words->has_plain |= slice_trim(slice_of(xml_text(child))).length && !is_on(xml_child(node, "rPr"), "b");
        } else if (xml_is(child, "tab br cr noBreakHyphen")) {
            buffer_add_text(&words->text, xml_is(child, "tab") ? " " : xml_is(child, "br cr") ? "\n" : "-");
        } else if (!xml_is(child, "pPr del moveFrom Fallback") && !is_withdrawn(xml_child(child, "rPr"))) {
            gather(words, child);
            buffer_add_text(&words->text, xml_is(child, "p") ? "\n" : "");
        }
    }
}

static void read_paragraph(const struct word_file *file, const xmlNode *node)
{
    const xmlNode *properties = xml_child(node, "pPr");
    int level = heading_level(file, properties, xml_child(properties, "pStyle"));
    struct words words = {0};
    gather(&words, node);
    if (level == NO_HEADING && !words.has_plain &&
        text_count_characters(buffer_slice(&words.text)) <= MAX_MINOR_HEADING_CHARACTERS)
        level = MINOR_HEADING;
    output_block((struct document_block){.kind = level == NO_HEADING ? BLOCK_PARAGRAPH : BLOCK_HEADING,
                                         .level = level == NO_HEADING ? 0 : level,
                                         .text = buffer_text(&words.text)});
    buffer_free(&words.text);
}

struct place {
    struct grid grid;
    size_t rows, column;
    bool has_plain;
};

static void read_cell(struct place *place, const xmlNode *node)
{
    const xmlNode *properties = xml_child(node, "tcPr"), *merge = xml_child(properties, "vMerge");
    struct grid *grid = &place->grid;
    struct words words = {.text.arena = grid->arena};
    struct grid_span span = {.row = place->rows - 1,
                             .column = place->column,
                             .rows = 1,
                             .columns = xml_integer(xml_child(properties, "gridSpan"), "val", 1)};
    gather(&words, node);
    bool continues = merge && span.row && !text_equal(xml_attribute(merge, "val"), "restart");
    struct cell cell =
        continues ? *grid_cell(grid, span.row - 1, span.column) : cell_of_text(grid->arena, buffer_text(&words.text));
    *grid_cell(grid, span.row, span.column) = cell;
    grid_merge(grid, span);
    place->column += span.columns;
    place->has_plain |= words.has_plain;
}

/* Rows and cells may be wrapped in content controls. */
static void read_rows(struct place *place, const xmlNode *node)
{
    XML_EACH (child, node) {
        const xmlNode *properties = xml_child(child, "trPr");
        if (xml_is(child, "tc") && place->rows) {
            read_cell(place, child);
        } else if (xml_is(child, "tr") && !xml_child(properties, "del")) {
            size_t row = place->rows++;
            place->column = xml_integer(xml_child(properties, "gridBefore"), "val", 0);
            place->has_plain = false;
            read_rows(place, child);
            grid_row(&place->grid, row)->is_marked_header =
                is_on(properties, "tblHeader") || (!row && !place->has_plain);
        } else if (xml_is(child, "sdt sdtContent customXml")) {
            read_rows(place, child);
        }
    }
}

static void visit_block(void *file, const xmlNode *node)
{
    if (xml_is(node, "p")) {
        read_paragraph(file, node);
        return;
    }
    struct place place = {.grid.arena = arena_new()};
    read_rows(&place, node);
    grid_output_table(&place.grid);
    arena_free(place.grid.arena);
}

void docx_read(struct arena *arena, struct package *package, const char *main_path)
{
    struct word_file file = {.arena = arena};
    package_walk(package, package_related(package, main_path, "/styles"),
                 (struct package_walk){.whole = "style", .visit = visit_style, .user = &file});
    const struct package_walk blocks = {.whole = "p tbl", .visit = visit_block, .user = &file};
    package_walk(package, main_path, blocks);
    static const char *const margins[] = {"/footnotes", "/endnotes", "/header", "/footer"};
    for (size_t i = 0; i < COUNT_OF(margins); i++)
        package_walk(package, package_related(package, main_path, margins[i]), blocks);
}
