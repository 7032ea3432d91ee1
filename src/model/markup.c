#include "model/api.h"
#include "model/text_call.h"

#include <string.h>
#include <sys/param.h>

enum { PRESUMED_ANSWERS = 5 };

struct marker {
    enum {
        MARKER_THOUGHT,
        MARKER_THOUGHT_END, /* the chat template wrote the opening tag into the prompt */
        MARKER_CALL,
        MARKER_BARE_CALL, /* only as the whole answer */
        MARKER_NOISE,
    } kind;
    const char *opening;
    const char *closing; /* without one, it runs to the next like it or to the end */
};

static const struct marker markers[] = {
    {MARKER_THOUGHT, "<think>", "</think>"},
    {MARKER_THOUGHT, "<thinking>", "</thinking>"},
    {MARKER_THOUGHT, "<thought>", "</thought>"},
    {MARKER_THOUGHT, "<reasoning>", "</reasoning>"},
    {MARKER_THOUGHT, "[THINK]", "[/THINK]"},
    {MARKER_THOUGHT, "<|channel>thought", "<channel|>"},
    {MARKER_THOUGHT, "<|channel|>analysis<|message|>", "<|end|>"},
    {MARKER_THOUGHT_END, "</think>"},
    {MARKER_CALL, "<tool_call>", "</tool_call>"},
    {MARKER_CALL, "<function=", "</function>"},
    {MARKER_CALL, "<|tool_call_begin|>", "<|tool_call_end|>"},
    {MARKER_CALL, "<｜tool▁call▁begin｜>", "<｜tool▁call▁end｜>"},
    {MARKER_CALL, "<|channel|>commentary to=", "<|call|>"},
    {MARKER_CALL, "<|python_tag|>"},
    {MARKER_CALL, "[TOOL_CALLS]"},
    {MARKER_CALL, "[TOOL_CALL_START]"},
    {MARKER_BARE_CALL, "{\"name\""},
    {MARKER_NOISE, "</tool_call>"},
    {MARKER_NOISE, "<|tool_calls_section_begin|>"},
    {MARKER_NOISE, "<|tool_calls_section_end|>"},
    {MARKER_NOISE, "<｜tool▁calls▁begin｜>"},
    {MARKER_NOISE, "<｜tool▁calls▁end｜>"},
    {MARKER_NOISE, "<|start|>assistant"},
    {MARKER_NOISE, "<|channel|>commentary<|message|>"},
    {MARKER_NOISE, "<|channel|>final<|message|>"},
    {MARKER_NOISE, "<|end|>"},
    {MARKER_NOISE, "<|return|>"},
    {MARKER_NOISE, "<|im_end|>"},
    {MARKER_NOISE, "<|eot_id|>"},
    {MARKER_NOISE, "<|endoftext|>"},
    {MARKER_NOISE, "<end_of_turn>"},
};

static bool may_begin_marker(char byte)
{
    return byte == '<' || byte == '[' || byte == '{';
}

static struct slice after(struct slice text, size_t offset)
{
    return (struct slice){text.data + offset, text.length - offset};
}

/* A marker in `code` is being talked about. */
static bool is_in_place(const struct model_stream *stream, const struct marker *marker, struct slice before)
{
    if (marker->kind == MARKER_BARE_CALL)
        return stream->tools.count && !stream->text.length && !slice_trim(before).length;
    struct slice last = before.length ? before : buffer_slice(&stream->text);
    if (last.length && last.data[last.length - 1] == '`')
        return false;
    return stream->markup.thought != THOUGHT_PRESUMED || marker->kind == MARKER_THOUGHT_END ||
           marker->kind == MARKER_THOUGHT;
}

/* Moves scanned to the first marker and returns it; or else to what may yet become one, or to the end. */
static const struct marker *find_marker(struct model_stream *stream, struct slice text)
{
    for (size_t *at = &stream->markup.scanned; *at < text.length; ++*at) {
        for (size_t i = 0; may_begin_marker(text.data[*at]) && i < COUNT_OF(markers); i++) {
            size_t length = strlen(markers[i].opening), left = text.length - *at;
            if (memcmp(text.data + *at, markers[i].opening, MIN(length, left)) == 0 &&
                is_in_place(stream, &markers[i], (struct slice){text.data, *at}))
                return left >= length ? &markers[i] : NULL;
        }
    }
    return NULL;
}

static void end_unopened_thought(struct model_stream *stream, struct slice before)
{
    if (stream->text.length || slice_trim(before).length)
        stream->model->state->presumed_thoughts = PRESUMED_ANSWERS;
    model_stream_retract(stream);
}

/* These two return how many bytes they are done with, and 0 when they need more. */
static size_t read_plain(struct model_stream *stream, struct slice text)
{
    struct markup *markup = &stream->markup;
    const struct marker *marker = find_marker(stream, text);
    struct slice before = {text.data, markup->scanned};
    if (markup->thought == THOUGHT_PRESUMED && !marker)
        return 0;
    if (marker && marker->kind == MARKER_THOUGHT_END && markup->thought != THOUGHT_SEEN)
        end_unopened_thought(stream, before);
    else
        model_stream_show(stream, before);
    if (!marker)
        return before.length;
    if (marker->kind == MARKER_THOUGHT || marker->kind == MARKER_THOUGHT_END)
        markup->thought = THOUGHT_SEEN;
    if (marker->kind != MARKER_THOUGHT_END && marker->kind != MARKER_NOISE)
        markup->open = marker;
    return before.length + strlen(marker->opening);
}

static size_t read_span(struct model_stream *stream, struct slice text)
{
    struct markup *markup = &stream->markup;
    const struct marker *open = markup->open;
    const char *ending = open->closing ? open->closing : open->opening;
    struct slice unseen = after(text, markup->scanned);
    const char *end =
        open->kind == MARKER_BARE_CALL ? NULL : memmem(unseen.data, unseen.length, ending, strlen(ending));
    if (!end) {
        markup->scanned = text.length - MIN(text.length, strlen(ending));
        return 0;
    }
    if (open->kind == MARKER_CALL)
        text_call_read(stream, (struct slice){text.data, end - text.data});
    markup->open = open->closing ? NULL : open;
    return end - text.data + strlen(ending);
}

static void read_pending(struct model_stream *stream)
{
    struct markup *markup = &stream->markup;
    struct slice text = buffer_slice(&markup->pending);
    for (size_t done; (done = markup->open ? read_span(stream, text) : read_plain(stream, text)); markup->scanned = 0)
        text = after(text, done);
    if (text.length < markup->pending.length)
        buffer_drop_start(&markup->pending, markup->pending.length - text.length);
}

void markup_read(struct model_stream *stream, struct slice text)
{
    struct markup *markup = &stream->markup;
    size_t plain = 0;
    bool is_holding = markup->open || markup->pending.length || markup->thought == THOUGHT_PRESUMED;
    while (!is_holding && plain < text.length && !may_begin_marker(text.data[plain]))
        plain++;
    if (plain == text.length) {
        model_stream_show(stream, text);
        return;
    }
    stream->gathered_bytes += text.length;
    markup->pending.arena = stream->arena;
    buffer_add(&markup->pending, text);
    read_pending(stream);
}

/* What was opened and never closed may have been ordinary text after all. */
static void end_open_span(struct model_stream *stream)
{
    const struct marker *open = stream->markup.open;
    struct slice body = buffer_slice(&stream->markup.pending);
    struct slice whole = slice_of(text_format(stream->arena, "%s%s", open->opening, body.data));
    bool is_text =
        !stream->reply.is_cut_off && stream->text.length && (open->kind == MARKER_THOUGHT || !strpbrk(body.data, "{<"));
    if (open->kind == MARKER_BARE_CALL)
        is_text = !text_call_is_offered(stream, whole);
    if (is_text)
        model_stream_show(stream, whole);
    else if (open->kind != MARKER_THOUGHT)
        text_call_read(stream, open->kind == MARKER_BARE_CALL ? whole : body);
}

void markup_finish(struct model_stream *stream)
{
    struct markup *markup = &stream->markup;
    unsigned *presumed = &stream->model->state->presumed_thoughts;
    if (markup->thought == THOUGHT_PRESUMED && !markup->open) {
        if (stream->reply.is_cut_off)
            return;
        *presumed -= *presumed > 0;
        markup->thought = THOUGHT_SEEN;
        markup->scanned = 0;
        read_pending(stream);
    }
    if (markup->open)
        end_open_span(stream);
    else
        model_stream_show(stream, buffer_slice(&markup->pending));
    /* Some servers parse a call and leave its text as well. */
    if (stream->reply.message.calls.count)
        return;
    LIST_EACH (call, markup->calls)
        LIST_PUSH(stream->arena, stream->reply.message.calls, *call);
}
