/* Web pages and sitemaps, and Markdown by way of HTML. */
#include "document/reader/formats.h"
#include "document/reader/grid.h"

#include <libxml/HTMLparser.h>
#include <md4c-html.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_DEPTH = 2000, MAX_SPAN = 1000 };

static const char unseen[] = "head script style noscript template svg nav select textarea iframe dialog";
static const char blocks[] = "p div li ul ol dl dd pre blockquote section article main header footer aside figure "
                             "figcaption details address form fieldset hr caption table tr td th body center";
static const char headings[] = "h1 h2 h3 h4 h5 h6 dt summary";

struct page {
    struct buffer text;
    bool has_plain;    /* not all of that text is bold */
    bool is_flattened; /* inside a cell or a heading, where a block only ends a line */
};

/* An old price would read as part of the new one. */
static bool is_struck_out(const xmlNode *node)
{
    return xml_is(node, "s del strike") || strstr(slice_of(xml_attribute(node, "style")).data, "line-through");
}

static bool is_unseen(const xmlNode *node)
{
    const char *style = slice_of(xml_attribute(node, "style")).data;
    return xml_is(node, unseen) || is_struck_out(node) || text_equal(xml_attribute(node, "role"), "navigation") ||
           /* The answers of a FAQ are often hidden until they are clicked, so only small things are taken at their
              word. */
           (xml_is(node, "span a") && (xml_attribute(node, "hidden") || strstr(style, "display:none")));
}

static const xmlNode *find(const xmlNode *node, const char *names)
{
    XML_EACH (child, node) {
        const xmlNode *found = xml_is(child, names) ? child : find(child, names);
        if (found)
            return found;
    }
    return NULL;
}

static void end_block(struct page *page)
{
    if (page->is_flattened) {
        buffer_add_byte(&page->text, '\n');
        return;
    }
    bool is_heading =
        !page->has_plain && text_count_characters(buffer_slice(&page->text)) <= MAX_MINOR_HEADING_CHARACTERS;
    output_block((struct document_block){.kind = is_heading ? BLOCK_HEADING : BLOCK_PARAGRAPH,
                                         .level = MINOR_HEADING,
                                         .text = buffer_text(&page->text)});
    buffer_truncate(&page->text, 0);
    page->has_plain = false;
}

static void add_words(struct page *page, const xmlNode *node)
{
    const xmlNode *parent = node->parent;
    bool keeps_lines = xml_is(parent, "pre") || xml_is(parent->parent, "pre");
    for (const char *at = (const char *)node->content; *at; at++)
        buffer_add_byte(&page->text, !keeps_lines && (*at == '\n' || *at == '\r') ? ' ' : *at);
    page->has_plain |= slice_trim(slice_of((const char *)node->content)).length && !xml_is(parent, "b strong") &&
                       !xml_is(parent->parent, "b strong");
}

static void read_children(struct page *page, const xmlNode *node);

static struct page flatten(struct arena *arena, const xmlNode *node)
{
    struct page inner = {.text.arena = arena, .is_flattened = true};
    read_children(&inner, node);
    return inner;
}

static void read_row(struct grid *grid, const xmlNode *node, size_t row)
{
    size_t column = 0;
    bool is_header = true;
    XML_EACH (child, node) {
        if (!xml_is(child, "td th"))
            continue;
        while (grid_cell(grid, row, column)->text)
            column++;
        struct page inner = flatten(grid->arena, is_struck_out(child) ? NULL : child);
        struct grid_span span = {.row = row,
                                 .column = column,
                                 .rows = MIN(xml_integer(child, "rowspan", 1), MAX_SPAN),
                                 .columns = MAX(xml_integer(child, "colspan", 1), 1)};
        *grid_cell(grid, row, column) = cell_of_text(grid->arena, buffer_text(&inner.text));
        grid_merge(grid, span);
        column += span.columns;
        is_header &= xml_is(child, "th") || xml_is(node->parent, "thead") || (!row && !inner.has_plain);
    }
    grid_row(grid, row)->is_marked_header = is_header;
}

static void read_rows(struct grid *grid, const xmlNode *node, size_t *rows)
{
    XML_EACH (child, node) {
        if (xml_is(child, "tr"))
            read_row(grid, child, (*rows)++);
        else if (xml_is(child, "caption"))
            output_block((struct document_block){.text = flatten(grid->arena, child).text.data});
        else
            read_rows(grid, child, rows);
    }
    if (xml_is(node, "table"))
        grid->rows.count = MIN(grid->rows.count, *rows);
}

static void read_structure(struct page *page, const xmlNode *node)
{
    struct grid grid = {.arena = arena_new()};
    end_block(page);
    if (xml_is(node, "table")) {
        read_rows(&grid, node, &(size_t){0});
        grid_output_table(&grid);
    } else {
        output_block((struct document_block){.kind = BLOCK_HEADING,
                                             .level = *node->name == 'h' ? node->name[1] - '0' : MINOR_HEADING,
                                             .text = flatten(grid.arena, node).text.data});
    }
    arena_free(grid.arena);
}

static void read_children(struct page *page, const xmlNode *node)
{
    XML_EACH (child, node) {
        if (child->type == XML_TEXT_NODE) {
            add_words(page, child);
        } else if (child->type != XML_ELEMENT_NODE || is_unseen(child)) {
            continue;
        } else if (xml_is(child, "br")) {
            buffer_add_byte(&page->text, '\n');
        } else if (!page->is_flattened && /* a table that holds tables or headings only lays out the page */
                   (xml_is(child, headings) || (xml_is(child, "table") && !find(child, "table h1 h2")))) {
            read_structure(page, child);
        } else if (xml_is(child, blocks) || xml_is(child, headings)) {
            end_block(page);
            read_children(page, child);
            end_block(page);
        } else {
            read_children(page, child);
        }
    }
}

static void read_links(const xmlNode *node, int depth)
{
    if (depth > MAX_DEPTH)
        output_failure("its elements are nested more than %d deep", MAX_DEPTH);
    XML_EACH (child, node) {
        if (xml_is(child, "a") && xml_attribute(child, "href"))
            output_link(xml_attribute(child, "href"));
        if (child->type == XML_ELEMENT_NODE)
            read_links(child, depth + 1);
    }
}

void html_read(struct arena *arena, struct slice bytes, const char *encoding)
{
    int options = HTML_PARSE_NONET | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | XML_PARSE_HUGE;
    const xmlNode *root = (const xmlNode *)htmlReadMemory(bytes.data, (int)bytes.length, NULL, encoding,
                                                          options | (encoding ? HTML_PARSE_IGNORE_ENC : 0));
    read_links(root, 0);
    const xmlNode *content = find(root, "main");
    content = content ? content : root;
    if (!find(content, "h1"))
        output_block(
            (struct document_block){.kind = BLOCK_HEADING, .text = xml_text(find(find(root, "head"), "title"))});
    struct page page = {.text.arena = arena};
    read_children(&page, content);
    end_block(&page);
}

void sitemap_read(struct arena *arena, struct slice bytes)
{
    const xmlDoc *sitemap =
        xmlReadMemory(bytes.data, (int)bytes.length, NULL, NULL,
                      XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NOCDATA);
    if (!sitemap)
        output_failure("it is a sitemap that is not valid XML");
    json *mark = json_new_object(arena);
    json_set_boolean(arena, mark, "is_sitemap", true);
    output_item(mark);
    XML_EACH (entry, xmlDocGetRootElement(sitemap))
        if (xml_child(entry, "loc"))
            output_link(xml_text(xml_child(entry, "loc")));
}

static void add_html(const char *bytes, unsigned length, void *html)
{
    buffer_add(html, (struct slice){bytes, length});
}

/* The settings that site generators keep between two lines of dashes. Of them only the title is for readers. */
static struct slice skip_front_matter(struct arena *arena, struct slice text)
{
    const char *end = text_starts_with(text.data, "---") ? strstr(text.data, "\n---") : NULL;
    const char *title = end ? strstr(text.data, "\ntitle:") : NULL;
    if (!title || title > end)
        return text;
    title += strlen("\ntitle:");
    title += strspn(title, " \"'");
    output_block((struct document_block){.kind = BLOCK_HEADING,
                                         .text = slice_copy(arena, (struct slice){title, strcspn(title, "\"\n")})});
    return slice_of(end + strlen("\n---"));
}

void markdown_read(struct arena *arena, struct slice text)
{
    struct buffer html = {.arena = arena};
    text = skip_front_matter(arena, text);
    buffer_add_text(&html, "<body>");
    md_html(text.data, text.length, add_html, &html, MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH, 0);
    html_read(arena, buffer_slice(&html), "UTF-8");
}
