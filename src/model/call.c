/* One answer from a model: the request, its stream, its deadlines and its retries. */
#include "base/clock.h"
#include "model/api.h"
#include "model/retry.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_EVENT_BYTES = 4 * 1024 * 1024,
    MAX_STREAM_BYTES = 64 * 1024 * 1024, /* each token comes in about 250 bytes of framing */
    MAX_TEXT_BYTES = 1024 * 1024,
    MAX_ERROR_BODY_BYTES = 256 * 1024,
    MAX_RETRY_WAIT_MS = 30000, /* a person is waiting */
    LAST_BYTES_TIMEOUT_MS = 1000,
};

struct model_call {
    struct fetcher *fetcher;
    const struct model *model;
    struct model_listener listener;
    struct buffer body; /* kept while a retry is possible */
    unsigned retries;
    int64_t deadline_ms, heard_at_ms;
    struct timer timer;

    /* Of the current attempt. */
    struct fetch *fetch;
    enum { BODY_UNKNOWN, BODY_EVENTS, BODY_WHOLE } body_form;
    struct sse_reader reader;
    struct buffer whole;
    size_t received_bytes;
    struct model_stream stream;
    struct error *error;
};

static int64_t now_ms(const struct model_call *call)
{
    return loop_now_ms(fetcher_loop(call->fetcher));
}

static void end_attempt(struct model_call *call)
{
    fetch_cancel(call->fetch);
    call->fetch = NULL;
    sse_reader_free(&call->reader);
    buffer_free(&call->whole);
    buffer_free(&call->stream.text);
    arena_free(call->stream.arena);
    call->stream.arena = NULL;
}

void model_call_cancel(struct model_call *call)
{
    if (!call)
        return;
    end_attempt(call);
    timer_close(&call->timer);
    buffer_free(&call->body);
    free(call);
}

static void finish(struct model_call *call, const struct error *failure)
{
    struct model_stream *stream = &call->stream;
    struct error *error = error_copy(stream->arena, failure);
    if (error) {
        error->code = error->code == ERROR_TIMEOUT ? ERROR_TIMEOUT : ERROR_MODEL;
        redact_error(stream->arena, call->model->redactor,
                     error_prefix(stream->arena, error, "model %s", call->model->name));
    } else {
        call->model->api->finish(stream);
    }
    struct model_message *message = &stream->reply.message;
    message->role = MODEL_ASSISTANT;
    message->model = call->model->name;
    message->text = redact_text(stream->arena, call->model->redactor, buffer_slice(&stream->text));
    call->listener.on_done(call->listener.user, &stream->reply, error);
    model_call_cancel(call);
}

void model_stream_add_text(struct model_stream *stream, struct slice text)
{
    /* Models put blank lines between their reasoning and a call, and those are no message. */
    while (!stream->text.length && text.length && isspace((unsigned char)*text.data))
        text = (struct slice){text.data + 1, text.length - 1};
    if (!text.length)
        return;
    text = redact_text(stream->scratch, stream->model->redactor, text);
    buffer_add(&stream->text, text);
    stream->listener->on_text(stream->listener->user, text);
}

static bool on_event(void *data, const struct sse_event *event)
{
    struct model_call *call = data;
    struct model_stream *stream = &call->stream;
    call->heard_at_ms = now_ms(call);
    stream->scratch = arena_new();
    call->error = error_copy(stream->arena, call->model->api->read_event(stream, event));
    arena_free(stream->scratch);
    if (!call->error && stream->text.length > MAX_TEXT_BYTES)
        call->error = error_new(stream->arena, ERROR_TOO_LARGE, "its text is over %d bytes", MAX_TEXT_BYTES);
    if (stream->text.length)
        buffer_free(&call->body);
    return !call->error;
}

static void check_deadlines(void *data);

static bool on_data(void *data, [[maybe_unused]] const struct fetch_response *response, struct slice bytes)
{
    struct model_call *call = data;
    /* Servers label streams and whole replies carelessly, so the first byte decides. */
    if (call->body_form == BODY_UNKNOWN && slice_trim(bytes).length)
        call->body_form = strchr("{<", *slice_trim(bytes).data) ? BODY_WHOLE : BODY_EVENTS;
    call->received_bytes += bytes.length;
    bool was_complete = call->stream.is_complete, is_too_large = call->received_bytes > MAX_STREAM_BYTES;
    if (call->body_form == BODY_EVENTS) {
        is_too_large |= sse_read(&call->reader, bytes) == SSE_TOO_LARGE;
    } else {
        buffer_add(&call->whole, bytes);
        is_too_large |= call->whole.length > MAX_EVENT_BYTES;
    }
    if (is_too_large)
        call->error = error_new(call->stream.arena, ERROR_TOO_LARGE,
                                "its reply is over the limit of 4 MiB for one event or 64 MiB in all");
    if (call->stream.is_complete && !was_complete) {
        call->deadline_ms = now_ms(call) + LAST_BYTES_TIMEOUT_MS;
        timer_start(&call->timer, fetcher_loop(call->fetcher), LAST_BYTES_TIMEOUT_MS, check_deadlines, call);
    }
    return !call->error;
}

const char *model_error_text(const json *body)
{
    static const char *const places[] = {"/error/message", "/0/error/message", "/error", "/message", "/detail"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (json_is_string(json_pointer(body, places[i])))
            return json_text(json_pointer(body, places[i]));
    return NULL;
}

static struct error *explain_status(struct model_call *call, const struct fetch_response *response)
{
    struct arena *arena = call->stream.arena;
    int status = response->status;
    const char *words = model_error_text(json_parse_or_null(arena, response->body));
    struct slice said = redact_text(arena, call->model->redactor, words ? slice_of(words) : response->body);
    const char *advice = status == 401 || status == 403 ? "; check api_key"
                         : status == 404                ? "; check base_url and model"
                         : status < 400                 ? "; set base_url to the address that it redirects to"
                                                        : "";
    return error_new(arena, ERROR_MODEL, "HTTP %d%s%s%s", status, said.length ? ": " : "",
                     text_excerpt(arena, said, 500), advice);
}

static void begin_attempt(void *data);

static void retry_or_fail(struct model_call *call, const struct fetch_response *response, const struct error *error)
{
    struct retry_headers headers = {fetch_header(response, "x-should-retry"), fetch_header(response, "retry-after-ms"),
                                    fetch_header(response, "Retry-After")};
    int status = error->code == ERROR_NETWORK ? 0 : response->status;
    if (call->stream.text.length || call->retries >= call->model->max_retries || error->code == ERROR_BLOCKED_ADDRESS ||
        !retry_is_worthwhile(status, &headers)) {
        finish(call, error);
        return;
    }
    int64_t delay_ms = retry_delay_ms(call->retries++, &headers, clock_now_ms());
    if (delay_ms > MAX_RETRY_WAIT_MS || now_ms(call) + delay_ms >= call->deadline_ms) {
        finish(call,
               error_new(call->stream.arena, ERROR_MODEL, "%s; the next try would be in %lld s, which is too late",
                         error->message, (long long)((delay_ms + SECOND_MS - 1) / SECOND_MS)));
        return;
    }
    end_attempt(call);
    timer_start(&call->timer, fetcher_loop(call->fetcher), delay_ms, begin_attempt, call);
}

/* Reads what was left when the body ended in good order. */
static const struct error *read_to_end(struct model_call *call)
{
    if (call->body_form == BODY_EVENTS)
        sse_finish(&call->reader);
    else if (call->body_form == BODY_WHOLE)
        on_event(call, &(struct sse_event){.name = "message", .id = "", .data = buffer_slice(&call->whole)});
    if (call->error || call->stream.is_complete)
        return call->error;
    if (call->body_form == BODY_EVENTS && call->stream.state)
        return error_new(call->stream.arena, ERROR_NETWORK, "its stream ended before the answer did");
    return error_new(call->stream.arena, ERROR_BAD_REPLY, "its reply holds no answer; check base_url and api");
}

static void on_fetched(void *data, const struct fetch_response *response, const struct error *error)
{
    struct model_call *call = data;
    call->fetch = NULL;
    if (call->error || call->stream.is_complete)
        error = call->error;
    else if (response->status && !fetch_succeeded(response))
        error = explain_status(call, response);
    else if (!error)
        error = read_to_end(call);
    if (error)
        retry_or_fail(call, response, error);
    else
        finish(call, NULL);
}

/* Sleeps until the nearer deadline, so that no event has to restart a timer. */
static void check_deadlines(void *data)
{
    struct model_call *call = data;
    const struct model *model = call->model;
    struct arena *arena = call->stream.arena;
    int64_t left_ms = MIN(call->deadline_ms, call->heard_at_ms + model->silence_timeout_ms) - now_ms(call);
    if (left_ms > 0)
        timer_start(&call->timer, fetcher_loop(call->fetcher), left_ms, check_deadlines, call);
    else if (call->stream.is_complete)
        finish(call, NULL);
    else if (now_ms(call) >= call->deadline_ms)
        finish(call, error_new(arena, ERROR_TIMEOUT, "it did not finish within its timeout of %s",
                               duration_format(arena, model->timeout_ms)));
    else
        finish(call, error_new(arena, ERROR_TIMEOUT, "it sent nothing within its silence_timeout of %s",
                               duration_format(arena, model->silence_timeout_ms)));
}

static void begin_attempt(void *data)
{
    struct model_call *call = data;
    const struct model *model = call->model;
    call->stream = (struct model_stream){.arena = arena_new(), .model = model, .listener = &call->listener};
    call->reader = (struct sse_reader){.max_event_bytes = MAX_EVENT_BYTES, .on_event = on_event, .user = call};
    call->body_form = BODY_UNKNOWN;
    call->received_bytes = 0;
    call->error = NULL;
    call->heard_at_ms = now_ms(call);
    call->fetch = fetch_start(call->fetcher, &(struct fetch_request){.method = "POST",
                                                                     .url = model->url,
                                                                     .headers = model->headers,
                                                                     .body = buffer_slice(&call->body),
                                                                     .trust = GATE_CONFIGURED,
                                                                     .ca_file = model->ca_file,
                                                                     .proxy = model->proxy,
                                                                     .max_bytes = MAX_ERROR_BODY_BYTES,
                                                                     .on_data = on_data,
                                                                     .on_done = on_fetched,
                                                                     .user = call});
    int64_t wait_ms = MIN(call->deadline_ms - now_ms(call), model->silence_timeout_ms);
    timer_start(&call->timer, fetcher_loop(call->fetcher), wait_ms, check_deadlines, call);
}

struct model_call *model_call_start(struct fetcher *fetcher, const struct model *model,
                                    const struct model_request *request, const struct model_listener *listener)
{
    struct model_call *call = memory_zeroed(sizeof *call);
    *call = (struct model_call){.fetcher = fetcher, .model = model, .listener = *listener};
    call->deadline_ms = now_ms(call) + model->timeout_ms;

    struct arena *scratch = arena_new();
    json *body = model->api->render(scratch, model, request);
    JSON_EACH (option, json_get(model->config, "options")) {
        if (json_is_nothing(option.value))
            json_remove(body, option.key);
        else
            json_set(scratch, body, option.key, option.value);
    }
    json_write(&call->body, body);
    arena_free(scratch);
    begin_attempt(call);
    return call;
}
