#include "tool/http/xml_body.h"

#include <ctype.h>
#include <string.h>

struct error *xml_body_compile(struct arena *arena, const json *body, const json *names, const struct template **out)
{
    const char *text = slice_copy(arena, slice_trim(json_slice(body)));
    if (!*text)
        return error_new(arena, ERROR_INVALID, "with body_format: xml, the body is the document as one text");
    const char *declaration =
        slice_copy(arena, (struct slice){text, text_starts_with(text, "<?xml") ? strcspn(text, ">") : 0});
    if (strstr(declaration, "encoding") && !strcasestr(declaration, "utf-8"))
        return error_new(arena, ERROR_INVALID, "the body is sent in UTF-8; declare that encoding, or none");
    return template_compile(arena, text, names, out);
}

/* What the last CDATA section holds, if it is open. An escaped value has neither mark, so both are the owner's. */
static const char *open_section(const char *text)
{
    static const char opening[] = "<![CDATA[";
    while ((text = strstr(text, opening))) {
        const char *inside = text + strlen(opening);
        if (!(text = strstr(inside, "]]>")))
            return inside;
    }
    return NULL;
}

/* SOAP services often take a whole document as one string, and parse it again. */
static bool is_document(const char *section)
{
    section += strspn(section, " \t\r\n");
    return *section == '<' && (isalpha((unsigned char)section[1]) || (unsigned char)section[1] >= 0x80 ||
                               section[1] == '?' || section[1] == '!');
}

static bool is_xml_character(int32_t character)
{
    return character == '\t' || character == '\n' || character == '\r' ||
           (character >= ' ' && character != 0xFFFE && character != 0xFFFF);
}

/* Inside CDATA nothing is unescaped, so the value stands between two sections, unless a second parser reads it. */
static void add_escaped(struct buffer *text, struct slice value)
{
    const char *section = open_section(buffer_text(text));
    bool is_in_cdata = section && !is_document(section);
    buffer_add_text(text, is_in_cdata ? "]]>" : "");
    for (size_t start = 0, end = 0; start < value.length; start = end) {
        static const char *const entities[] = {
            ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&apos;", ['\r'] = "&#13;"};
        int32_t character = text_take_character(value, &end);
        if (!is_xml_character(character))
            buffer_add_text(text, "\uFFFD");
        else if ((size_t)character < COUNT_OF(entities) && entities[character])
            buffer_add_text(text, entities[character]);
        else
            buffer_add(text, (struct slice){value.data + start, end - start});
    }
    buffer_add_text(text, is_in_cdata ? "<![CDATA[" : "");
}

struct slice xml_body_render(struct arena *arena, const struct template *template, const json *context)
{
    return slice_of(template_render_with(arena, template, context, add_escaped));
}
