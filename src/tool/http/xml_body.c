#include "tool/http/xml_body.h"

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

/* An escaped value holds neither mark, so only the owner's text can open or close a section. */
static bool ends_in_cdata(const char *text)
{
    while ((text = strstr(text, "<![CDATA[")))
        if (!(text = strstr(text, "]]>")))
            return true;
    return false;
}

static bool is_xml_character(int32_t character)
{
    return character == '\t' || character == '\n' || character == '\r' ||
           (character >= ' ' && character != 0xFFFE && character != 0xFFFF);
}

/* Inside CDATA nothing can be escaped, so the value stands between two sections. */
static void add_escaped(struct buffer *text, struct slice value)
{
    bool is_in_cdata = ends_in_cdata(buffer_text(text));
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
