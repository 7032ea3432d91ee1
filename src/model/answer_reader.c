#include "model/answer_reader.h"

#include <string.h>

enum {
    MAX_EVENT_BYTES = 4 * 1024 * 1024,
    MAX_STREAM_BYTES = 64 * 1024 * 1024, /* each token comes in about 250 bytes of framing */
    MAX_TEXT_BYTES = 1024 * 1024,
    MAX_GATHERED_BYTES = 4 * 1024 * 1024,
};

static struct error *read_event(struct model_stream *stream, const struct sse_event *event)
{
    struct arena *scratch = stream->scratch;
    struct slice data = slice_trim(event->data);
    if (!data.length || slice_equal(data, slice_of("[DONE]"))) {
        stream->is_complete |= data.length > 0;
        return NULL;
    }
    const json *value = json_parse_or_null(scratch, data);
    if (!value)
        return error_new(scratch, ERROR_BAD_REPLY, "its reply is not JSON; check base_url. It begins: %s",
                         text_excerpt(scratch, redact_text(scratch, stream->redactor, data), 200));
    struct error *error = text_equal(event->name, "error") ? model_stream_fail(stream, value)
                                                           : stream->model->preset->api->read_event(stream, value);
    if (!error && stream->text.length > MAX_TEXT_BYTES)
        return error_new(scratch, ERROR_TOO_LARGE, "its text is over %d bytes", MAX_TEXT_BYTES);
    if (!error && stream->gathered_bytes > MAX_GATHERED_BYTES)
        return error_new(scratch, ERROR_TOO_LARGE, "its reasoning and arguments are over 4 MiB");
    return error;
}

static bool on_event(void *data, const struct sse_event *event)
{
    struct answer_reader *reader = data;
    struct model_stream *stream = &reader->stream;
    reader->event_count++;
    stream->scratch = arena_new();
    reader->error = error_copy(stream->arena, read_event(stream, event));
    arena_free(stream->scratch);
    stream->scratch = stream->arena;
    return !reader->error;
}

void answer_reader_open(struct answer_reader *reader, struct model_stream stream)
{
    stream.scratch = stream.arena = arena_new();
    stream.state = arena_alloc(stream.arena, stream.model->preset->api->state_bytes);
    stream.markup.thought = stream.model->state->presumed_thoughts ? THOUGHT_PRESUMED : THOUGHT_UNSEEN;
    *reader = (struct answer_reader){
        .stream = stream, .events = {.max_event_bytes = MAX_EVENT_BYTES, .on_event = on_event, .user = reader}};
}

void answer_reader_add(struct answer_reader *reader, struct slice bytes)
{
    /* Servers label streams and whole replies carelessly, so the first byte decides. */
    if (reader->form == BODY_UNKNOWN && slice_trim(bytes).length)
        reader->form = strchr("{<", *slice_trim(bytes).data) ? BODY_WHOLE : BODY_EVENTS;
    reader->received_bytes += bytes.length;
    bool is_too_large = reader->received_bytes > MAX_STREAM_BYTES;
    if (reader->form == BODY_EVENTS) {
        is_too_large |= sse_read(&reader->events, bytes) == SSE_TOO_LARGE;
    } else {
        buffer_add(&reader->whole, bytes);
        is_too_large |= reader->whole.length > MAX_EVENT_BYTES;
    }
    if (is_too_large)
        reader->error = error_new(reader->stream.arena, ERROR_TOO_LARGE,
                                  "its reply is over the limit of 4 MiB for one event or 64 MiB in all");
}

const struct error *answer_reader_end(struct answer_reader *reader)
{
    struct model_stream *stream = &reader->stream;
    if (reader->form == BODY_EVENTS)
        sse_finish(&reader->events);
    else if (reader->form == BODY_WHOLE)
        on_event(reader, &(struct sse_event){.name = "message", .id = "", .data = buffer_slice(&reader->whole)});
    if (reader->error || stream->is_complete)
        return reader->error;
    if (reader->form == BODY_EVENTS && reader->event_count)
        return error_new(stream->arena, ERROR_NETWORK, "its stream ended before the answer did");
    /* A gateway that is in trouble sends no body, or JSON of its own. Plain text comes from a wrong address. */
    if (reader->form != BODY_EVENTS)
        stream->failure_status = 503;
    return error_new(stream->arena, ERROR_BAD_REPLY, "its reply holds no answer; check base_url and api");
}

void answer_reader_close(struct answer_reader *reader)
{
    sse_reader_free(&reader->events);
    buffer_free(&reader->whole);
    buffer_free(&reader->stream.text);
    arena_free(reader->stream.arena);
    *reader = (struct answer_reader){0};
}
