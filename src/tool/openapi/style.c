#include "tool/openapi/style.h"

#include "base/percent.h"

#include <ctype.h>
#include <string.h>

static const struct style_marks {
    const char *name, *prefix;
    const char *separator, *exploded_separator;
    bool explodes, is_deep, is_verbatim;
} styles[] = {
    {"form", "", ",", "&", .explodes = true},
    {"simple", "", ",", ","},
    {"label", ".", ",", "."},
    {"matrix", ";", ",", ";"},
    {"spaceDelimited", "", "%20", "&"},
    {"pipeDelimited", "", "%7C", "&"},
    {"tabDelimited", "", "%09", "&"}, /* Swagger's tsv */
    {"deepObject", "", ",", "&", .is_deep = true},
    {"cookie", "", ",", "&", .explodes = true, .is_verbatim = true},
};

struct error *style_compile(struct arena *arena, enum location location, const json *description, struct style *out)
{
    const char *name = json_get_text(description, "style");
    if (!name)
        name = location == IN_PATH || location == IN_HEADER ? "simple" : "form";
    for (const struct style_marks *marks = styles; marks < styles + COUNT_OF(styles); marks++) {
        if (!text_equal(marks->name, name))
            continue;
        const json *explode = json_get(description, "explode");
        *out = (struct style){marks, location, explode ? json_is_true(explode) : marks->explodes,
                              location != IN_PATH && json_is_true(json_get(description, "allowReserved"))};
        return NULL;
    }
    return error_new(arena, ERROR_INVALID, "\"%s\" is not a style of OpenAPI", text_excerpt(arena, slice_of(name), 40));
}

struct style style_of_plain_field(void)
{
    return (struct style){&styles[0], IN_BODY, .explodes = true};
}

bool style_spreads_members(const struct style *style)
{
    return style->explodes && !style->is_json && !style->marks->is_deep && style->location != IN_PATH &&
           style->location != IN_HEADER;
}

void style_encode_except(struct buffer *out, struct slice text, const char *kept)
{
    for (size_t i = 0; i < text.length; i++) {
        const char *byte = text.data + i;
        bool is_encoded =
            *byte == '%' && i + 2 < text.length && isxdigit((unsigned char)byte[1]) && isxdigit((unsigned char)byte[2]);
        if (is_encoded || (*byte && strchr(kept, *byte)))
            buffer_add_byte(out, *byte);
        else
            percent_encode(out, (struct slice){byte, 1});
    }
}

struct writer {
    struct arena *arena;
    const struct style *style;
    struct buffer out;
};

static void write_text(struct writer *writer, struct slice text)
{
    const struct style *style = writer->style;
    if (style->location == IN_HEADER)
        buffer_add(&writer->out, text);
    else if (style->location == IN_COOKIE && style->marks->is_verbatim) /* but a ; would start another cookie */
        style_encode_except(&writer->out, text, "!#$%&'()*+/:<=>?@[]^`{|}");
    else if (style->allows_reserved && style->location != IN_COOKIE)
        style_encode_except(&writer->out, text, ":/?@!$'()*,;");
    else
        percent_encode(&writer->out, text);
}

static void write_pair(struct writer *writer, const char *name, struct slice text)
{
    if (name) {
        write_text(writer, slice_of(name));
        if (text.length || *writer->style->marks->prefix != ';')
            buffer_add_byte(&writer->out, '=');
    }
    write_text(writer, text);
}

/* The specification stops at one level. Below it this follows Rails, PHP and qs: a[b][0][c]. */
static void write_deep(struct writer *writer, const char *name, const json *value)
{
    struct arena *arena = writer->arena;
    if (!json_is_object(value) && !json_is_array(value) && !json_is_nothing(value)) {
        buffer_join(&writer->out, "&", "");
        write_pair(writer, name, json_to_text(arena, value));
    }
    JSON_EACH (member, value)
        write_deep(writer,
                   member.key ? text_format(arena, "%s[%s]", name, member.key)
                              : text_format(arena, "%s[%zu]", name, member.index),
                   member.value);
}

static const char *separator_of(struct arena *arena, const struct style *style)
{
    if (style->explodes)
        return style->location == IN_COOKIE ? "; " : style->marks->exploded_separator;
    return style->location == IN_HEADER ? percent_decode(arena, slice_of(style->marks->separator), false)
                                        : style->marks->separator;
}

static void write_members(struct writer *writer, const char *name, const json *container)
{
    const struct style *style = writer->style;
    const char *separator = separator_of(writer->arena, style);
    size_t written = 0;
    JSON_EACH (member, container) {
        if (json_is_nothing(member.value) || (json_is_array(member.value) && !json_count(member.value)))
            continue;
        buffer_add_text(&writer->out, written ? separator : style->marks->prefix);
        if (!written++ && name && !style->explodes) {
            write_text(writer, slice_of(name));
            buffer_add_byte(&writer->out, '=');
        }
        if (member.key && !style->explodes) {
            write_text(writer, slice_of(member.key));
            buffer_add_text(&writer->out, separator);
        }
        const char *own_name = member.key ? member.key : name;
        if (member.key && json_is_array(member.value) && style_spreads_members(style))
            write_members(writer, member.key, member.value); /* Spring's sort, inside its pageable */
        else
            write_pair(writer, style->explodes ? own_name : NULL, json_to_text(writer->arena, member.value));
    }
}

struct slice style_write(struct arena *arena, const struct style *style, const char *name, const json *value)
{
    struct writer writer = {arena, style, {.arena = arena}};
    if (json_is_nothing(value))
        return slice_of("");
    if (style->is_json)
        value = json_new_slice(arena, json_print(arena, value));
    bool is_named = style->location == IN_PATH ? *style->marks->prefix == ';' : style->location != IN_HEADER;
    if (style->marks->is_deep && is_named) {
        write_deep(&writer, name, value);
    } else if (json_is_object(value) || json_is_array(value)) {
        write_members(&writer, is_named ? name : NULL, value);
    } else {
        buffer_add_text(&writer.out, style->marks->prefix);
        write_pair(&writer, is_named ? name : NULL, json_to_text(arena, value));
    }
    return buffer_slice(&writer.out);
}
