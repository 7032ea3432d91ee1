#include "base/yaml.h"
#include "scenario/testing/test_case.h"

#include <string.h>

bool element_is(const json *element, const char *name)
{
    return text_equal(json_get_text(element, "name"), name);
}

const char *element_text(const json *element)
{
    return json_slice(json_get(element, "text")).data;
}

const char *element_attribute(const json *element, const char *name)
{
    return json_get_text(json_get(element, "attributes"), name);
}

const json *element_child(const json *element, const char *name)
{
    JSON_EACH (child, json_get(element, "children"))
        if (element_is(child.value, name))
            return child.value;
    return NULL;
}

struct error *element_json(struct arena *arena, const json *element, json **out)
{
    struct slice text = slice_of(element_text(element));
    struct error *error = json_parse(arena, text, JSON_LENIENT, out);
    if (!error)
        return NULL;
    /* With a space after each key's colon, JavaScript's literals are YAML. */
    struct buffer spaced = {.arena = arena};
    char quote = '\0';
    for (const char *at = text.data; *at; at++) {
        if (at == text.data || at[-1] != '\\')
            quote = *at == quote ? '\0' : !quote && strchr("\"'", *at) ? *at : quote;
        buffer_add_byte(&spaced, !quote && *at == '\t' ? ' ' : *at);
        buffer_add_text(&spaced, !quote && *at == ':' ? " " : "");
    }
    return yaml_parse(arena, buffer_slice(&spaced), out, NULL) ? error : NULL;
}

static const char *skip_spaces(const char *text)
{
    text += strspn(text, " \t\r\n");
    while (text_starts_with(text, "\u00A0"))
        text += 2 + strspn(text + 2, " \t\r\n");
    return text;
}

bool texts_agree(const char *left, const char *right)
{
    for (;; left++, right++) {
        left = skip_spaces(left);
        right = skip_spaces(right);
        if (*left != *right || !*left)
            return *left == *right;
    }
}
