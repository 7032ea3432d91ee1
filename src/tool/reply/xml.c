#include "tool/reply/xml.h"

#include <expat.h>
#include <string.h>

struct element {
    json *members;
    struct buffer text;
};

struct xml_reader {
    struct arena *arena;
    XML_Parser parser;
    size_t depth;
    struct element open[JSON_MAX_DEPTH];
};

static void add_member(struct arena *arena, json *members, const char *name, const json *value)
{
    const char *colon = strrchr(name, ':');
    json_add(arena, members, slice_of(text_copy(arena, colon ? colon + 1 : name)), value);
}

static void on_start(void *data, [[maybe_unused]] const char *name, const char **attributes)
{
    struct xml_reader *reader = data;
    struct arena *arena = reader->arena;
    if (reader->depth + 2 == JSON_MAX_DEPTH)
        XML_StopParser(reader->parser, XML_FALSE);
    struct element *element = &reader->open[++reader->depth];
    *element = (struct element){.members = json_new_object(arena), .text.arena = arena};
    /* Those with a prefix are about the markup, as xsi:type is. */
    for (; *attributes; attributes += 2)
        if (!strchr(*attributes, ':') && !text_equal(*attributes, "xmlns"))
            add_member(arena, element->members, *attributes, json_new_text(arena, text_copy(arena, attributes[1])));
}

static void on_text(void *data, const char *text, int length)
{
    struct xml_reader *reader = data;
    buffer_add(&reader->open[reader->depth].text, (struct slice){text, (size_t)length});
}

static void on_end(void *data, const char *name)
{
    struct xml_reader *reader = data;
    struct arena *arena = reader->arena;
    struct element *element = &reader->open[reader->depth--];
    const json *value = json_new_text(arena, slice_copy(arena, slice_trim(buffer_slice(&element->text))));
    if (json_count(element->members)) {
        if (json_slice(value).length)
            add_member(arena, element->members, "text", value);
        value = element->members;
    }
    add_member(arena, reader->open[reader->depth].members, name, value);
}

const json *xml_to_json(struct arena *arena, struct slice text)
{
    text = slice_trim(slice_without_bom(text));
    if (!text.length || *text.data != '<')
        return NULL;
    struct xml_reader reader = {.arena = arena,
                                .parser = XML_ParserCreate("UTF-8"),
                                .open[0] = {.members = json_new_object(arena), .text.arena = arena}};
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    bool is_xml = XML_Parse(reader.parser, text.data, (int)text.length, XML_TRUE) == XML_STATUS_OK;
    XML_ParserFree(reader.parser);
    return is_xml ? reader.open[0].members : NULL;
}
