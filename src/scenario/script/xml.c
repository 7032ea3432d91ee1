#include "scenario/script/xml.h"

#include <expat.h>

enum { MAX_DEPTH = 60 };

struct open_element {
    json *node;
    struct buffer text;
};

struct reader {
    struct arena *arena;
    XML_Parser parser;
    size_t depth;
    struct open_element open[MAX_DEPTH + 2]; /* the first holds the root */
};

static void on_start(void *data, const char *name, const char **attributes)
{
    struct reader *reader = data;
    struct arena *arena = reader->arena;
    json *node = json_push(arena, json_get(reader->open[reader->depth].node, "children"), json_new_object(arena));
    json_set_text(arena, node, "name", text_copy(arena, name));
    json_set_integer(arena, node, "line", XML_GetCurrentLineNumber(reader->parser));
    json_set_array(arena, node, "children");
    for (json *values = json_set_object(arena, node, "attributes"); *attributes; attributes += 2)
        json_add(arena, values, slice_of(text_copy(arena, attributes[0])),
                 json_new_text(arena, text_copy(arena, attributes[1])));
    reader->open[++reader->depth] = (struct open_element){node, {.arena = arena}};
    if (reader->depth > MAX_DEPTH)
        XML_StopParser(reader->parser, XML_FALSE);
}

static void on_text(void *data, const char *text, int length)
{
    struct reader *reader = data;
    buffer_add(&reader->open[reader->depth].text, (struct slice){text, length});
}

static void on_end(void *data, [[maybe_unused]] const char *name)
{
    struct reader *reader = data;
    const struct open_element *element = &reader->open[reader->depth--];
    json_set_text(reader->arena, element->node, "text",
                  slice_copy(reader->arena, slice_trim(buffer_slice(&element->text))));
}

struct error *xml_parse(struct arena *arena, struct slice text, const char *encoding, json **out)
{
    struct reader reader = {arena, XML_ParserCreate(encoding), .open = {{json_new_object(arena)}}};
    const json *roots = json_set_array(arena, reader.open[0].node, "children");
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    struct error *error = NULL;
    if (XML_Parse(reader.parser, text.data, text.length, XML_TRUE) != XML_STATUS_OK) {
        enum XML_Error code = XML_GetErrorCode(reader.parser);
        error = error_new(arena, ERROR_INVALID, "not valid XML: %s",
                          code == XML_ERROR_ABORTED ? "nested too deep" : XML_ErrorString(code));
        error->line = XML_GetCurrentLineNumber(reader.parser);
    }
    XML_ParserFree(reader.parser);
    *out = json_at(roots, 0);
    return error;
}
