/* The half of json.h that reads and writes text. */
#include "base/json.h"
#include "base/map.h"

#include <strings.h>
#include <yyjson.h>

enum { STACK_BYTES = 8192 };

struct conversion {
    struct arena *arena;
    enum json_parse_mode mode;
    json *spare; /* one node for each parsed value, taken in turn */
};

static const char *repeated_key(const json *object)
{
    enum { FEW_KEYS = 16 };
    const char *repeated = NULL;
    struct map seen = {0};
    JSON_EACH (member, object) {
        if (json_count(object) <= FEW_KEYS ? json_get(object, member.key) != member.value
                                           : map_put(&seen, member.key, member.value) != NULL)
            repeated = member.key;
    }
    map_clear(&seen);
    return repeated;
}

static struct error *convert(struct conversion *conversion, yyjson_val *from, json *to, unsigned depth);

static struct error *convert_members(struct conversion *conversion, yyjson_val *from, json *to, unsigned depth)
{
    struct arena *arena = conversion->arena;
    size_t index, count;
    yyjson_val *key, *value;
    yyjson_mut_set_obj(to);
    yyjson_obj_foreach(from, index, count, key, value)
    {
        json *key_node = conversion->spare++, *value_node = conversion->spare++;
        struct error *error = convert(conversion, key, key_node, depth);
        if (!error)
            error = convert(conversion, value, value_node, depth + 1);
        if (error)
            return error_at(arena, error, yyjson_get_str(key));
        yyjson_mut_obj_add(to, key_node, value_node);
    }
    const char *repeated = conversion->mode == JSON_STRICT ? repeated_key(to) : NULL;
    return repeated ? error_at(arena, error_new(arena, ERROR_INVALID, "the key is given twice"), repeated) : NULL;
}

static struct error *convert_items(struct conversion *conversion, yyjson_val *from, json *to, unsigned depth)
{
    size_t index, count;
    yyjson_val *item;
    yyjson_mut_set_arr(to);
    yyjson_arr_foreach(from, index, count, item)
    {
        json *node = conversion->spare++;
        struct error *error = convert(conversion, item, node, depth + 1);
        if (error)
            return error_at_index(conversion->arena, error, index);
        yyjson_mut_arr_append(to, node);
    }
    return NULL;
}

static struct error *convert(struct conversion *conversion, yyjson_val *from, json *to, unsigned depth)
{
    if (yyjson_is_ctn(from)) {
        /* What we wrap around a checked value and read back later is a few levels deeper. */
        if (depth >= (conversion->mode == JSON_STRICT ? JSON_MAX_DEPTH : 2 * JSON_MAX_DEPTH))
            return error_new(conversion->arena, ERROR_INVALID, "JSON is nested deeper than %u levels", depth);
        return yyjson_is_obj(from) ? convert_members(conversion, from, to, depth)
                                   : convert_items(conversion, from, to, depth);
    }
    if (conversion->mode == JSON_STRICT && yyjson_is_str(from) && strlen(yyjson_get_str(from)) != yyjson_get_len(from))
        return error_new(conversion->arena, ERROR_INVALID, "text cannot hold the character \\u0000");
    int64_t integer;
    *to = (json){.tag = from->tag, .uni = from->uni};
    if (yyjson_is_raw(from) && text_to_integer(yyjson_get_raw(from), &integer))
        yyjson_mut_set_sint(to, integer);
    return NULL;
}

static struct error *syntax_error(struct arena *arena, struct slice text, const yyjson_read_err *failure)
{
    size_t line = 1, column = 1, character;
    yyjson_locate_pos(text.data, text.length, failure->pos, &line, &column, &character);
    struct error *error =
        error_new(arena, ERROR_INVALID, "not valid JSON at line %zu, column %zu: %s", line, column, failure->msg);
    error->line = line;
    return error;
}

static int surrogate_half(const char *escape)
{
    if (strncasecmp(escape, "\\ud", 3) != 0 || strspn(escape + 3, "0123456789abcdefABCDEF") < 3)
        return 0;
    return strchr("89abAB", escape[3]) ? 1 : strchr("cdefCDEF", escape[3]) ? 2 : 0;
}

/* JavaScript cuts an emoji in half whenever it shortens text, and writes the half as an escape that yyjson refuses. */
static void replace_lone_surrogates(char *text)
{
    for (char *escape = text; (escape = strchr(escape, '\\')) && escape[1]; escape += 2) {
        int half = surrogate_half(escape);
        if (half == 1 && surrogate_half(escape + 6) == 2)
            escape += 6;
        else if (half)
            memcpy(escape + 2, (char[]){'f', 'f', 'f', 'd'}, 4);
    }
}

struct error *json_parse(struct arena *arena, struct slice text, enum json_parse_mode mode, json **out)
{
    text = slice_without_bom(text);
    /* Strings are unescaped in this copy and stay there. */
    char *copy = arena_reserve(arena, text.length + YYJSON_PADDING_SIZE);
    if (text.length)
        memcpy(copy, text.data, text.length);
    memset(copy + text.length, 0, YYJSON_PADDING_SIZE);
    if (mode == JSON_LENIENT)
        replace_lone_surrogates(copy);

    const yyjson_read_flag flags = YYJSON_READ_INSITU | YYJSON_READ_NUMBER_AS_RAW;
    /* A model's stream is thousands of short texts, for which malloc would cost more than the parsing. */
    char stack[STACK_BYTES];
    yyjson_alc on_stack;
    bool is_short = yyjson_read_max_memory_usage(text.length, flags) <= sizeof stack;
    yyjson_alc_pool_init(&on_stack, stack, sizeof stack);
    yyjson_read_err failure;
    yyjson_doc *document = yyjson_read_opts(copy, text.length, flags, is_short ? &on_stack : NULL, &failure);
    if (!document)
        return syntax_error(arena, text, &failure);
    json *nodes = ARENA_ARRAY(arena, json, yyjson_doc_get_val_count(document));
    struct conversion conversion = {.arena = arena, .mode = mode, .spare = nodes + 1};
    struct error *error = convert(&conversion, yyjson_doc_get_root(document), nodes, 0);
    yyjson_doc_free(document);
    if (!error)
        *out = nodes;
    return error;
}

json *json_parse_or_null(struct arena *arena, struct slice text)
{
    json *value = NULL;
    return json_parse(arena, text, JSON_LENIENT, &value) ? NULL : value;
}

/* With no buffer, only counts the bytes. */
static size_t write_with(struct buffer *buffer, const json *value, yyjson_write_flag flags)
{
    size_t length = 0;
    char *text = value ? yyjson_mut_val_write(value, flags, &length) : NULL;
    /* Bytes that are not UTF-8 become U+FFFD, which yyjson does only while it escapes. */
    if (value && !text)
        text = yyjson_mut_val_write(value, flags | YYJSON_WRITE_ESCAPE_UNICODE | YYJSON_WRITE_ALLOW_INVALID_UNICODE,
                                    &length);
    struct slice written = text ? (struct slice){text, length} : slice_of("null");
    if (buffer)
        buffer_add(buffer, written);
    free(text);
    return written.length;
}

void json_write(struct buffer *buffer, const json *value)
{
    write_with(buffer, value, 0);
}

size_t json_written_bytes(const json *value)
{
    return write_with(NULL, value, 0);
}

struct slice json_print(struct arena *arena, const json *value)
{
    struct buffer text = {.arena = arena};
    write_with(&text, value, 0);
    return buffer_slice(&text);
}

struct slice json_print_pretty(struct arena *arena, const json *value)
{
    struct buffer text = {.arena = arena};
    write_with(&text, value, YYJSON_WRITE_PRETTY_TWO_SPACES);
    return buffer_slice(&text);
}

struct slice json_to_text(struct arena *arena, const json *value)
{
    return json_is_string(value) || json_is_nothing(value) ? json_slice(value) : json_print(arena, value);
}
