#include "tool/mcp/result.h"

static void add_block(struct buffer *text, const json *block)
{
    const json *resource = json_get(block, "resource"), *holder = resource ? resource : block;
    const char *type = json_get_text(block, "type"), *uri = json_get_text(holder, "uri");
    if (json_get_text(holder, "text")) {
        buffer_add(text, json_slice(json_get(holder, "text")));
    } else if (text_equal(type, "resource_link") && uri) {
        const char *name = json_get_text(block, "name");
        buffer_format(text, "[%s](%s)", name ? name : "link", uri);
    } else {
        const char *media_type = json_get_text(holder, "mimeType"), *what = media_type ? media_type : type;
        buffer_format(text, "[%s%s%s, not shown]", what ? what : "content", uri ? " at " : "", uri ? uri : "");
    }
}

struct slice mcp_result_text(struct arena *arena, const json *result)
{
    struct buffer text = {.arena = arena};
    JSON_EACH (block, json_get(result, "content")) {
        buffer_add_text(&text, block.index ? "\n" : "");
        add_block(&text, block.value);
    }
    const json *structured = json_get(result, "structuredContent");
    return text.length || json_is_nothing(structured) ? buffer_slice(&text) : json_print(arena, structured);
}

const json *mcp_result_simplify(struct arena *arena, const json *result)
{
    const json *structured = json_get(result, "structuredContent");
    if (!json_is_nothing(structured))
        return structured;
    /* As a value, JSON is not escaped a second time, and keeps its shape when it is shortened. */
    struct slice text = mcp_result_text(arena, result);
    const json *value = json_parse_or_null(arena, text);
    return json_is_object(value) || json_is_array(value) ? value : json_new_slice(arena, text);
}

json *mcp_result_of_text(struct arena *arena, struct slice text)
{
    json *result = json_new_object(arena);
    json *block = json_push(arena, json_set_array(arena, result, "content"), json_new_object(arena));
    json_set_text(arena, block, "type", "text");
    json_set(arena, block, "text", json_new_slice(arena, text));
    return result;
}

const json *mcp_result_verbatim(struct arena *arena, const json *result)
{
    const json *content = json_get(result, "content"), *structured = json_get(result, "structuredContent");
    /* Older clients take only an object as structured content, and many read only the blocks. */
    bool lacks_blocks = !json_count(content) && !json_is_nothing(structured);
    json *kept = lacks_blocks ? mcp_result_of_text(arena, json_print(arena, structured)) : json_new_object(arena);
    if (!lacks_blocks)
        json_set(arena, kept, "content", json_is_array(content) ? content : json_new_array(arena));
    json_set(arena, kept, "structuredContent", json_is_object(structured) ? structured : NULL);
    return kept;
}
