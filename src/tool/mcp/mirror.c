#include "tool/mcp/mirror.h"

#include "base/token.h"
#include "net/headers.h"

#include <string.h>
#include <strings.h>

#define WRAPPER_START "=?base64?"
#define WRAPPER_END "?="

enum { MAX_MIRRORS = 64 };

static bool is_primitive(const json *type)
{
    const char *name = json_text(type);
    if (json_count(type) == 2 && json_has_text(type, "null"))
        name = json_text(json_at(type, text_equal(json_text(json_at(type, 0)), "null")));
    return text_equal(name, "string") || text_equal(name, "integer") || text_equal(name, "boolean");
}

/* pointer is NULL below any keyword but "properties". */
static struct error *add_mirror(struct arena *arena, const json *schema, const char *pointer, struct mcp_mirrors *out)
{
    const char *name = json_get_text(schema, "x-mcp-header");
    if (!name || !*name || header_check_name(arena, text_format(arena, "Mcp-Param-%s", name)))
        return error_new(arena, ERROR_INVALID, "x-mcp-header must be the name of a header");
    if (!pointer || !is_primitive(json_get(schema, "type")))
        return error_new(arena, ERROR_INVALID,
                         "x-mcp-header %s must be on a property that is a string, an integer or a boolean", name);
    if (out->list.count == MAX_MIRRORS)
        return error_new(arena, ERROR_INVALID, "x-mcp-header is on more than %d properties", MAX_MIRRORS);
    const char *header = text_format(arena, "Mcp-Param-%s", name);
    LIST_EACH (earlier, out->list)
        if (strcasecmp(earlier->header, header) == 0)
            return error_new(arena, ERROR_INVALID, "x-mcp-header %s is given twice", name);
    LIST_PUSH(arena, out->list, (struct mcp_mirror){header, pointer});
    return NULL;
}

static bool holds_data(const char *keyword)
{
    return text_equal(keyword, "default") || text_equal(keyword, "const") || text_equal(keyword, "enum") ||
           text_equal(keyword, "examples");
}

static struct error *find_below(struct arena *arena, const json *schema, const char *pointer, struct mcp_mirrors *out)
{
    struct error *error = json_get(schema, "x-mcp-header") ? add_mirror(arena, schema, pointer, out) : NULL;
    JSON_EACH (keyword, schema) {
        if (text_equal(keyword.key, "properties") && json_is_object(keyword.value)) {
            JSON_EACH (property, keyword.value)
                if (!error)
                    error = find_below(arena, property.value,
                                       pointer ? pointer_join(arena, pointer, property.key) : NULL, out);
        } else if (!error && !holds_data(keyword.key)) {
            error = find_below(arena, keyword.value, NULL, out);
        }
    }
    return error;
}

struct error *mcp_mirrors_find(struct arena *arena, const json *schema, struct mcp_mirrors *out)
{
    return find_below(arena, schema, "", out);
}

static bool is_wrapped(const char *text)
{
    return text_starts_with(text, WRAPPER_START) && text_ends_with(text + strlen(WRAPPER_START), WRAPPER_END);
}

static struct slice text_of(struct arena *arena, const json *value)
{
    /* 42.0 is an integer too. */
    bool has_fraction = json_is_integer(value) && strpbrk(json_print(arena, value).data, ".eE");
    return json_to_text(arena, has_fraction ? json_new_integer(arena, (int64_t)json_number(value)) : value);
}

const char *mcp_mirror_encode(struct arena *arena, const json *value)
{
    if (json_is_nothing(value))
        return NULL;
    struct slice text = text_of(arena, value);
    bool is_plain = slice_trim(text).length == text.length && !is_wrapped(text.data);
    for (size_t i = 0; i < text.length; i++)
        is_plain = is_plain && text.data[i] >= ' ' && text.data[i] <= '~';
    return is_plain ? text.data
                    : text_format(arena, WRAPPER_START "%s" WRAPPER_END, base64_encode(arena, text, BASE64_STANDARD));
}

bool mcp_mirror_matches(struct arena *arena, const char *header, const json *value)
{
    if (!header || json_is_nothing(value))
        return !header && json_is_nothing(value);
    struct slice said = slice_of(header);
    if (is_wrapped(header)) {
        struct slice encoded = {header + strlen(WRAPPER_START), said.length - strlen(WRAPPER_START WRAPPER_END)};
        if (!base64_decode(arena, encoded, BASE64_STANDARD, &said))
            return false;
    }
    return slice_equal(said, text_of(arena, value));
}
