#include "tool/reply/readable.h"

#include "net/headers.h"
#include "tool/reply/markup.h"

#include <string.h>
#include <strings.h>

static bool begins_with(struct slice text, const char *start)
{
    text = slice_trim(slice_without_bom(text));
    return text.length >= strlen(start) && !strncasecmp(text.data, start, strlen(start));
}

/* PHP labels everything text/html: JSON, XML and plain words too. */
static bool is_web_page(const char *media_type, struct slice text)
{
    static const char *const tags[] = {"<html", "<div", "<p>", "<p ", "<br",   "<h1",    "<h2",
                                       "<b>",   "<a ",  "<ul", "<td", "<span", "<style", "<script"};
    if (begins_with(text, "<!doctype html") || begins_with(text, "<html"))
        return true;
    if (!strstr(media_type, "html") || begins_with(text, "{") || begins_with(text, "["))
        return false;
    for (size_t i = 0; i < (begins_with(text, "<?xml") ? 1 : COUNT_OF(tags)); i++)
        if (strcasestr(text.data, tags[i]))
            return true;
    return false;
}

struct error *reply_make_readable(struct arena *arena, const char *content_type, struct slice body, struct slice *out)
{
    const char *charset = header_parameter(arena, content_type, "charset");
    const char *media_type = slice_of(header_media_type(arena, content_type)).data;
    *out = body;
    if (charset && strcasecmp(charset, "utf-8") != 0 && !text_decode(arena, body, charset, out))
        return error_new(arena, ERROR_BAD_REPLY, "the reply is not in the charset that it declares, %s",
                         text_excerpt(arena, slice_of(charset), 40));
    bool is_utf8 = text_is_utf8(*out) && strlen(out->data) == out->length;
    if (is_web_page(media_type, *out) && (is_utf8 || strcasestr(out->data, "charset=")))
        return markup_html_to_text(arena, *out, is_utf8, out);
    if (is_utf8)
        return NULL;
    if (text_ends_with(media_type, "xml") || begins_with(body, "<?xml"))
        return markup_recode_xml(arena, body, out);
    return error_new(arena, ERROR_BAD_REPLY,
                     "the reply (%s, %zu bytes) is not UTF-8 text, and declares no other charset",
                     text_excerpt(arena, slice_of(content_type ? content_type : "no Content-Type"), 80), body.length);
}
