#include "model/text_call.h"

#include <string.h>

static const struct signature *find_tool(const struct model_stream *stream, const char *name)
{
    LIST_EACH (tool, stream->tools)
        if (text_equal((*tool)->name, name))
            return *tool;
    return NULL;
}

bool text_call_is_offered(const struct model_stream *stream, struct slice text)
{
    return find_tool(stream, json_get_text(json_parse_or_null(stream->arena, text), "name"));
}

static void add_call(struct model_stream *stream, const char *name, const char *arguments)
{
    if (stream->markup.calls.count < MODEL_MAX_CALLS)
        LIST_PUSH(stream->arena, stream->markup.calls, (struct model_tool_call){.name = name, .arguments = arguments});
}

/* {"name": "f", "arguments": {…}}, where Llama says "parameters". */
static void add_described_call(struct model_stream *stream, const json *call)
{
    const json *arguments = json_get(call, json_get(call, "arguments") ? "arguments" : "parameters");
    add_call(stream, json_slice(json_get(call, "name")).data, json_to_text(stream->arena, arguments).data);
}

static const char *skip(const char *text, const char *prefix)
{
    text += strspn(text, " \n");
    return text_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

struct parameter_tags {
    const char *before_key, *after_key, *before_value, *after_value;
};

/* Text stands between the tags with no quotes, so only the schema tells 42 from "42". */
static const char *read_tagged(struct model_stream *stream, const char *name, const char *text,
                               const struct parameter_tags *tags)
{
    struct arena *arena = stream->arena;
    const struct signature *tool = find_tool(stream, name);
    json *arguments = json_new_object(arena);
    for (const char *key; (key = strstr(text, tags->before_key));) {
        key += strlen(tags->before_key);
        const char *key_end = strstr(key, tags->after_key);
        const char *value = key_end ? skip(key_end + strlen(tags->after_key), tags->before_value) : NULL;
        if (!value || !(text = strstr(value, tags->after_value)))
            return NULL;
        key = slice_copy(arena, (struct slice){key, key_end - key});
        value = slice_copy(arena, slice_trim((struct slice){value, text - value}));
        const json *type = json_get(json_get(json_get(tool ? tool->parameters : NULL, "properties"), key), "type");
        bool is_text = text_equal(json_text(type), "string") || json_has_text(type, "string");
        const json *parsed = is_text ? NULL : json_parse_or_null(arena, slice_of(value));
        json_add(arena, arguments, slice_of(key), parsed ? parsed : json_new_text(arena, value));
    }
    return json_print(arena, arguments).data;
}

/* The name, then the arguments as tags or as the first JSON object. */
static void add_named_call(struct model_stream *stream, const char *text)
{
    static const struct parameter_tags notations[] = {{"<parameter=", ">", "", "</parameter>"},
                                                      {"<arg_key>", "</arg_key>", "<arg_value>", "</arg_value>"}};
    text = skip(skip(text, "<function="), "functions.");
    const char *name = slice_copy(stream->arena, (struct slice){text, strcspn(text, " \n<>[{(:")});
    for (size_t i = 0; i < COUNT_OF(notations); i++) {
        if (!strstr(text, notations[i].before_key))
            continue;
        const char *arguments = read_tagged(stream, name, text, &notations[i]);
        add_call(stream, name, arguments ? arguments : text);
        return;
    }
    const char *start = strpbrk(text, "{("), *end = start ? strrchr(start, '}') : NULL;
    add_call(stream, name,
             end ? slice_copy(stream->arena, (struct slice){start, end + 1 - start}) : slice_of(start).data);
}

void text_call_read(struct model_stream *stream, struct slice text)
{
    const json *described = json_parse_or_null(stream->arena, text);
    if (json_is_object(described))
        add_described_call(stream, described);
    else if (!json_is_array(described))
        add_named_call(stream, slice_copy(stream->arena, text));
    JSON_EACH (call, json_is_array(described) ? described : NULL)
        add_described_call(stream, call.value);
}
