#include "model/api.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

void model_stream_tell_until(struct model_stream *stream, size_t end)
{
    size_t start = stream->told_bytes;
    if (end <= start)
        return;
    stream->told_bytes = end;
    stream->listener->on_text(stream->listener->user, (struct slice){stream->text.data + start, end - start});
}

/*
 * The key may come in pieces. Any word may begin as it does, so text waits only once it has spelled more of the key
 * than chance would; the few bytes that went before give nothing away. Returns where the text that must wait begins.
 */
static size_t pass_over_key(struct model_stream *stream, struct slice key)
{
    const char *text = stream->text.data, *end = text + stream->text.length;
    const char *found = text + stream->told_bytes - MIN(stream->told_bytes, MODEL_SHORTEST_KEY - 1);
    for (; (found = memmem(found, end - found, key.data, MODEL_SHORTEST_KEY)); found++) {
        size_t start = found - text, length = MIN(key.length, (size_t)(end - found));
        if (memcmp(found, key.data, length) != 0)
            continue;
        if (length < key.length)
            return start;
        model_stream_tell_until(stream, start);
        stream->listener->on_text(stream->listener->user, slice_of("[redacted]"));
        stream->told_bytes = start + length;
    }
    return stream->text.length;
}

void model_stream_show(struct model_stream *stream, struct slice text)
{
    /* Models put blank lines between their reasoning and a call, and those are no message. */
    while (!stream->text.length && text.length && isspace((unsigned char)*text.data))
        text = (struct slice){text.data + 1, text.length - 1};
    if (!text.length)
        return;
    const struct model *model = stream->model;
    stream->has_shown_text = true;
    buffer_add(&stream->text, redact_text(stream->scratch, &model->key_redactor, text));
    model_stream_tell_until(stream, model->key.length ? pass_over_key(stream, model->key) : stream->text.length);
}

void model_stream_retract(struct model_stream *stream)
{
    if (!stream->text.length)
        return;
    stream->gathered_bytes += stream->text.length;
    buffer_truncate(&stream->text, 0);
    stream->told_bytes = 0;
    stream->listener->on_retract(stream->listener->user);
}

json *api_describe_tool(struct arena *arena, const struct signature *tool, const char *parameters_key)
{
    json *described = json_new_object(arena);
    json_set_text(arena, described, "name", tool->name);
    json_set_text(arena, described, "description", tool->description);
    json_set(arena, described, parameters_key, tool->parameters);
    return described;
}

void api_mark_for_cache(struct arena *arena, json *block)
{
    if (block)
        json_set_text(arena, json_set_object(arena, block, "cache_control"), "type", "ephemeral");
}

const char *api_whole_prompt(struct arena *arena, const struct model_request *request)
{
    return request->date ? text_format(arena, "%s%s", slice_of(request->system).data, request->date) : request->system;
}

json *api_prompt_blocks(struct arena *arena, const struct model_request *request)
{
    const char *const parts[] = {request->system, request->date};
    json *blocks = json_new_array(arena);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (slice_trim(slice_of(parts[i])).length)
            json_set_text(arena, api_push_tagged(arena, blocks, "type", "text"), "text", parts[i]);
    api_mark_for_cache(arena, json_at(blocks, 0));
    return json_count(blocks) ? blocks : NULL;
}

json *api_push_tagged(struct arena *arena, json *array, const char *key, const char *value)
{
    json *object = json_push(arena, array, json_new_object(arena));
    json_set_text(arena, object, key, value);
    return object;
}

const char *api_picture_url(struct arena *arena, const struct model_picture *picture)
{
    return text_format(arena, "data:image/jpeg;base64,%s", picture->jpeg);
}
