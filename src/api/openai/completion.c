#include "api/openai/completion.h"

#include "api/core/event_stream.h"
#include "conversation/attachments/attachment.h"
#include "net/sse.h"

static bool wants_stream(const struct completion *completion)
{
    return json_is_true(json_get(completion->request->body, "stream"));
}

static json *new_reply(struct arena *arena, const struct completion *completion)
{
    json *reply = json_new_object(arena);
    json_set_text(arena, reply, "id", completion->id);
    json_set_text(arena, reply, "object", wants_stream(completion) ? "chat.completion.chunk" : "chat.completion");
    json_set_integer(arena, reply, "created", completion->created);
    json_set(arena, reply, "model", json_get(completion->request->body, "model"));
    json_set_array(arena, reply, "choices");
    return reply;
}

/* Returns the choice's message or delta. */
static json *add_choice(struct arena *arena, json *reply, const char *key, bool is_last)
{
    json *choice = json_push(arena, json_get(reply, "choices"), json_new_object(arena));
    json_set_integer(arena, choice, "index", 0);
    json_set(arena, choice, "finish_reason", is_last ? json_new_text(arena, "stop") : json_new_null(arena));
    return json_set_object(arena, choice, key);
}

static void add_usage(struct arena *arena, const struct completion *completion, json *reply)
{
    json *usage = json_set_object(arena, reply, "usage");
    json_set_integer(arena, usage, "prompt_tokens", completion->input_tokens);
    json_set_integer(arena, usage, "completion_tokens", completion->output_tokens);
    json_set_integer(arena, usage, "total_tokens", completion->input_tokens + completion->output_tokens);
}

static void send_data(struct arena *arena, const struct completion *completion, struct slice data)
{
    struct buffer event = {.arena = arena};
    sse_write(&event, 0, NULL, data);
    exchange_write(completion->request->exchange, buffer_slice(&event));
}

/* The stream begins with the first text, so that a failure before it still gets its own HTTP status. */
static void send_delta(struct completion *completion, const char *text, bool is_last)
{
    struct arena *scratch = arena_new();
    json *chunk = new_reply(scratch, completion), *delta = add_choice(scratch, chunk, "delta", is_last);
    if (!completion->is_streaming) {
        event_stream_begin(completion->request);
        json_set_text(scratch, delta, "role", "assistant");
    }
    completion->is_streaming = true;
    json_set_text(scratch, delta, "content", text);
    send_data(scratch, completion, json_print(scratch, chunk));
    arena_free(scratch);
}

/* A turn may have several messages, and a completion has one. */
static void add_text(struct completion *completion, const char *text)
{
    if (!completion->is_in_message && completion->text.length)
        text = text_format(completion->request->arena, "\n\n%s", text);
    completion->is_in_message = true;
    buffer_add_text(&completion->text, text);
    if (wants_stream(completion))
        send_delta(completion, text, false);
}

void completion_add_paragraph(struct completion *completion, const char *text)
{
    if (!completion->is_in_message)
        add_text(completion, text);
    completion->is_in_message = false;
}

void completion_add_event(struct completion *completion, const struct event *event)
{
    const char *text = json_get_text(event->data, "text");
    if (event_is(event, EVENT_TEXT_DELTA) && wants_stream(completion)) {
        add_text(completion, text);
    } else if (event_is(event, EVENT_MESSAGE) && !event_is_from_user(event)) {
        completion_add_paragraph(completion, message_plain_text(completion->request->arena, event->data).data);
    } else if (event_is(event, EVENT_AUTH_REQUIRED) &&
               json_get_text(event_view(completion->request->arena, event, true), "url")) {
        completion_add_paragraph(completion, json_get_text(event->data, "url"));
    } else if (event_is(event, EVENT_MODEL_FINISHED)) {
        completion->has_asked_model = true;
        completion->input_tokens += json_integer(json_pointer(event->data, "/usage/input_tokens"));
        completion->output_tokens += json_integer(json_pointer(event->data, "/usage/output_tokens"));
    }
}

static void finish_stream(struct completion *completion, const struct error *error)
{
    struct arena *arena = completion->request->arena;
    json *last = error ? json_new_object(arena) : new_reply(arena, completion);
    if (error)
        json_set(arena, last, "error", json_from_error(arena, error));
    else
        send_delta(completion, NULL, true);
    add_usage(arena, completion, last);
    if (error || json_is_true(json_pointer(completion->request->body, "/stream_options/include_usage")))
        send_data(arena, completion, json_print(arena, last));
    send_data(arena, completion, slice_of("[DONE]"));
    exchange_end(completion->request->exchange);
}

void completion_finish(struct completion *completion, const struct error *error)
{
    struct request *request = completion->request;
    struct arena *arena = request->arena;
    if (error && !completion->is_streaming) {
        request_fail(request, error);
    } else if (wants_stream(completion)) {
        finish_stream(completion, error);
    } else {
        json *reply = new_reply(arena, completion), *message = add_choice(arena, reply, "message", true);
        json_set_text(arena, message, "role", "assistant");
        json_set_text(arena, message, "content", buffer_text(&completion->text));
        add_usage(arena, completion, reply);
        request_reply(request, 200, reply);
    }
}
