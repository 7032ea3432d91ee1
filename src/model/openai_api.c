/* OpenAI's Chat Completions, as OpenAI and the many servers that imitate it really speak it. */
#include "model/api.h"

#include <stdlib.h>

enum { MAX_CALLS = 128, MAX_GATHERED_BYTES = 4 * 1024 * 1024, NO_INDEX = -1 };

static const char *const reasoning_fields[] = {"reasoning_content", "reasoning"};

static void openai_authorize(struct arena *arena, const char *api_key, struct headers *headers)
{
    headers_set(arena, headers, "Authorization", text_format(arena, "Bearer %s", api_key));
}

static json *openai_declare(struct arena *arena, const struct signature *tool)
{
    json *declaration = json_new_object(arena);
    json_set_text(arena, declaration, "type", "function");
    json *function = json_set_object(arena, declaration, "function");
    json_set_text(arena, function, "name", tool->name);
    json_set_text(arena, function, "description", tool->description);
    json_set(arena, function, "parameters", tool->parameters);
    return declaration;
}

static void render_calls(struct arena *arena, const struct model *model, const struct model_message *message, json *out)
{
    bool is_own = text_equal(message->model, model->name);
    json *calls = json_set_array(arena, out, "tool_calls");
    LIST_EACH (call, message->calls) {
        json *rendered = json_push(arena, calls, json_new_object(arena));
        json_set_text(arena, rendered, "id", call->id);
        json_set_text(arena, rendered, "type", "function");
        json *function = json_set_object(arena, rendered, "function");
        json_set_text(arena, function, "name", call->name);
        json_set_text(arena, function, "arguments", call->arguments);
        json_set(arena, rendered, "extra_content", is_own ? call->extra : NULL);
    }
    if (is_own && json_is_true(json_get(model->config, "echo_reasoning")))
        json_merge(arena, out, message->reasoning);
}

static json *render_message(struct arena *arena, const struct model *model, const struct model_message *message)
{
    static const char *const roles[] = {[MODEL_USER] = "user", [MODEL_ASSISTANT] = "assistant", [MODEL_TOOL] = "tool"};
    json *rendered = json_new_object(arena);
    json_set_text(arena, rendered, "role", roles[message->role]);
    json_set_text(arena, rendered, "tool_call_id", message->call_id);
    bool only_calls = message->calls.count && !message->text.length;
    json_set(arena, rendered, "content", only_calls ? json_new_null(arena) : json_new_slice(arena, message->text));
    if (message->calls.count)
        render_calls(arena, model, message, rendered);
    return rendered;
}

static json *openai_render(struct arena *arena, const struct model *model, const struct model_request *request)
{
    json *body = json_new_object(arena);
    json_set_text(arena, body, "model", model->id);
    json *messages = json_set_array(arena, body, "messages");
    if (request->system) {
        json *system = json_push(arena, messages, json_new_object(arena));
        json_set_text(arena, system, "role", "system");
        json_set_text(arena, system, "content", request->system);
    }
    LIST_EACH (message, request->messages)
        json_push(arena, messages, render_message(arena, model, message));
    if (request->tools.count) {
        json *tools = json_set_array(arena, body, "tools");
        LIST_EACH (tool, request->tools)
            json_push(arena, tools, json_new_raw(arena, model_declaration(model, *tool)));
        json_set_text(arena, body, "tool_choice", request->forbids_calls ? "none" : NULL);
    }
    json_set_boolean(arena, body, "stream", true);
    json_set_boolean(arena, json_set_object(arena, body, "stream_options"), "include_usage", true);
    return body;
}

struct partial_call {
    int64_t index;
    const char *id, *name;
    struct buffer arguments;
    const json *extra;
};

struct gathered {
    LIST(struct partial_call) calls;
    const char *reasoning_field;
    struct buffer reasoning;
    size_t bytes;
};

/* A field that servers leave out, or send as null or "", all meaning the same. */
static const char *given_text(const json *value)
{
    return json_slice(value).length ? json_text(value) : NULL;
}

static bool has_whole_arguments(struct model_stream *stream, const struct partial_call *call)
{
    return json_parse_or_null(stream->scratch, buffer_slice(&call->arguments)) != NULL;
}

/*
 * Finds the call that a delta continues, or NULL if it starts one. Servers leave out the index or the id, give two
 * calls the same one, and repeat the name in every delta; so no single field can be trusted to tell.
 */
static struct partial_call *call_continued_by(struct model_stream *stream, const json *delta, int64_t index)
{
    struct gathered *gathered = stream->state;
    const char *id = given_text(json_get(delta, "id")), *name = given_text(json_pointer(delta, "/function/name"));
    struct partial_call *latest = NULL;
    LIST_EACH (call, gathered->calls) {
        bool same_index = index == NO_INDEX || call->index == NO_INDEX || call->index == index;
        bool other_id = id && call->id && !text_equal(id, call->id);
        if (same_index && !(other_id && (name || (latest && text_equal(id, latest->id)))))
            latest = call;
    }
    if (!latest || !name || !latest->name)
        return latest;
    struct slice arguments = json_to_text(stream->scratch, json_pointer(delta, "/function/arguments"));
    bool starts_again = slice_trim(arguments).length && has_whole_arguments(stream, latest);
    return text_equal(name, latest->name) && !starts_again ? latest : NULL;
}

static struct error *gather_call(struct model_stream *stream, const json *delta, int64_t index)
{
    struct gathered *gathered = stream->state;
    struct partial_call *call = call_continued_by(stream, delta, index);
    if (!call) {
        if (gathered->calls.count == MAX_CALLS)
            return error_new(stream->scratch, ERROR_TOO_LARGE, "it made more than %d calls at once", MAX_CALLS);
        LIST_PUSH(stream->arena, gathered->calls,
                  (struct partial_call){.index = index, .arguments.arena = stream->arena});
        call = &gathered->calls.items[gathered->calls.count - 1];
    }
    if (!call->id)
        call->id = text_copy(stream->arena, given_text(json_get(delta, "id")));
    if (!call->name)
        call->name = text_copy(stream->arena, given_text(json_pointer(delta, "/function/name")));
    if (!json_is_nothing(json_get(delta, "extra_content")))
        call->extra = json_clone(stream->arena, json_get(delta, "extra_content"));
    struct slice arguments = json_to_text(stream->scratch, json_pointer(delta, "/function/arguments"));
    buffer_add(&call->arguments, arguments);
    gathered->bytes += arguments.length;
    return NULL;
}

static struct error *gather_delta(struct model_stream *stream, const json *delta, bool is_whole)
{
    struct gathered *gathered = stream->state;
    const json *content = json_get(delta, "content");
    model_stream_add_text(stream, json_slice(content));
    JSON_EACH (part, content)
        if (text_equal(json_get_text(part.value, "type"), "text"))
            model_stream_add_text(stream, json_slice(json_get(part.value, "text")));
    model_stream_add_text(stream, json_slice(json_get(delta, "refusal")));

    for (size_t i = 0; i < COUNT_OF(reasoning_fields); i++) {
        struct slice reasoning = json_slice(json_get(delta, reasoning_fields[i]));
        if (reasoning.length) {
            gathered->reasoning_field = reasoning_fields[i];
            buffer_add(&gathered->reasoning, reasoning);
            gathered->bytes += reasoning.length;
            break;
        }
    }
    JSON_EACH (call, json_get(delta, "tool_calls")) {
        const json *index = json_get(call.value, "index");
        struct error *error = gather_call(stream, call.value,
                                          is_whole                ? (int64_t)call.index
                                          : json_is_number(index) ? json_integer(index)
                                                                  : NO_INDEX);
        if (error)
            return error;
    }
    /* Gemini may send a call's signature in a delta of its own. */
    const json *extra = json_get(delta, "extra_content");
    if (!json_is_nothing(extra) && gathered->calls.count && !gathered->calls.items[0].extra)
        gathered->calls.items[0].extra = json_clone(stream->arena, extra);
    return gathered->bytes > MAX_GATHERED_BYTES
               ? error_new(stream->scratch, ERROR_TOO_LARGE, "its reasoning and arguments are over 4 MiB")
               : NULL;
}

static struct error *unreadable(struct model_stream *stream, struct slice data)
{
    return error_new(stream->scratch, ERROR_BAD_REPLY, "its reply is not JSON; check base_url. It begins: %s",
                     text_excerpt(stream->scratch, redact_text(stream->scratch, stream->model->redactor, data), 200));
}

static struct error *openai_read_event(struct model_stream *stream, const struct sse_event *event)
{
    struct slice data = slice_trim(event->data);
    if (!data.length)
        return NULL;
    if (!stream->state) {
        struct gathered *gathered = stream->state = ARENA_NEW(stream->arena, struct gathered);
        gathered->reasoning.arena = stream->arena;
    }
    if (slice_equal(data, slice_of("[DONE]"))) {
        stream->is_complete = true;
        return NULL;
    }
    const json *chunk = json_parse_or_null(stream->scratch, data);
    if (!chunk)
        return unreadable(stream, data);
    if (!json_is_nothing(json_get(chunk, "error")) || text_equal(event->name, "error")) {
        const char *words = model_error_text(chunk);
        struct slice said = redact_text(stream->scratch, stream->model->redactor, words ? slice_of(words) : data);
        return error_new(stream->scratch, ERROR_MODEL, "%s", text_excerpt(stream->scratch, said, 500));
    }
    const json *usage = json_get(chunk, "usage");
    if (json_is_object(usage)) {
        stream->reply.input_tokens = json_get_integer(usage, "prompt_tokens");
        stream->reply.output_tokens = json_get_integer(usage, "completion_tokens");
        stream->reply.cached_tokens = json_integer(json_pointer(usage, "/prompt_tokens_details/cached_tokens"));
    }
    const json *choice = json_at(json_get(chunk, "choices"), 0), *delta = json_get(choice, "delta");
    const json *whole = delta ? NULL : json_get(choice, "message");
    const char *finish_reason = given_text(json_get(choice, "finish_reason"));
    stream->is_complete |= finish_reason || whole;
    stream->reply.is_cut_off |= text_equal(finish_reason, "length");
    return gather_delta(stream, whole ? whole : delta, whole != NULL);
}

static void openai_finish(struct model_stream *stream)
{
    struct gathered *gathered = stream->state;
    struct model_message *message = &stream->reply.message;
    LIST_EACH (call, gathered->calls)
        if (call->name || call->arguments.length)
            LIST_PUSH(stream->arena, message->calls,
                      (struct model_tool_call){call->id, call->name ? call->name : "", buffer_text(&call->arguments),
                                               call->extra});
    if (gathered->reasoning_field) {
        json *reasoning = json_new_object(stream->arena);
        json_set(stream->arena, reasoning, gathered->reasoning_field,
                 json_new_slice(stream->arena, buffer_slice(&gathered->reasoning)));
        message->reasoning = reasoning;
    }
}

const struct model_api openai_api = {
    .name = "openai",
    .path = "/chat/completions",
    .authorize = openai_authorize,
    .declare = openai_declare,
    .render = openai_render,
    .read_event = openai_read_event,
    .finish = openai_finish,
};
