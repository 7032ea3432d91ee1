#include "model/attempt.h"

#include "base/clock.h"
#include "model/refusal.h"
#include "model/request.h"
#include "model/retry.h"
#include "model/token_source.h"

#include <string.h>
#include <sys/param.h>

enum {
    MAX_EVENT_BYTES = 4 * 1024 * 1024,
    MAX_STREAM_BYTES = 64 * 1024 * 1024, /* each token comes in about 250 bytes of framing */
    MAX_TEXT_BYTES = 1024 * 1024,
    MAX_GATHERED_BYTES = 4 * 1024 * 1024,
    MAX_ERROR_BODY_BYTES = 256 * 1024,
    MAX_RETRY_WAIT_MS = 30000, /* a person is waiting */
    LAST_BYTES_TIMEOUT_MS = 1000,
};

struct model_attempt {
    struct arena *arena;
    struct fetcher *fetcher;
    const struct model *model;
    struct model_listener listener;
    struct buffer body; /* kept while a retry is possible */
    struct renamings renamings;
    struct redactor redactor;
    unsigned retries;
    bool is_hasty;
    int64_t started_at_ms, deadline_ms, heard_at_ms;
    struct timer timer;

    struct token_wait token_wait;
    const char *token;
    bool has_renewed_token;

    /* Of the request under way. */
    struct fetch *fetch;
    enum { BODY_UNKNOWN, BODY_EVENTS, BODY_WHOLE } body_form;
    struct sse_reader reader;
    struct buffer whole;
    size_t received_bytes, event_count;
    struct model_stream stream;
    struct error *error;
};

static int64_t now_ms(const struct model_attempt *attempt)
{
    return loop_now_ms(fetcher_loop(attempt->fetcher));
}

static void end_request(struct model_attempt *attempt)
{
    token_source_cancel(&attempt->token_wait);
    fetch_cancel(attempt->fetch);
    attempt->fetch = NULL;
    sse_reader_free(&attempt->reader);
    buffer_free(&attempt->whole);
    buffer_free(&attempt->stream.text);
    arena_free(attempt->stream.arena);
    attempt->stream.arena = NULL;
}

void model_attempt_cancel(struct model_attempt *attempt)
{
    end_request(attempt);
    timer_close(&attempt->timer);
    buffer_free(&attempt->body);
    arena_free(attempt->arena);
}

static void finish(struct model_attempt *attempt, const struct error *failure)
{
    struct model_stream *stream = &attempt->stream;
    struct model_message *message = &stream->reply.message;
    struct error *error = error_copy(stream->arena, failure);
    if (error) {
        error->code = error->code == ERROR_TIMEOUT ? ERROR_TIMEOUT : ERROR_MODEL;
        redact_error(stream->arena, stream->redactor,
                     error_prefix(stream->arena, error, "model %s", attempt->model->name));
        stream->reply.was_refused =
            stream->failure_status == 400 || stream->failure_status == 413 || stream->failure_status == 422;
    } else {
        attempt->model->preset->api->finish(stream);
        request_restore_calls(stream->arena, &attempt->renamings, message);
        request_sign_reasoning(stream->arena, attempt->model, message);
    }
    model_stream_tell_until(stream, stream->text.length);
    message->role = MODEL_ASSISTANT;
    message->model = attempt->model->name;
    message->text = redact_text(stream->arena, &attempt->model->key_redactor, buffer_slice(&stream->text));
    attempt->listener.on_done(attempt->listener.user, &stream->reply, error);
    model_attempt_cancel(attempt);
}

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
    struct model_attempt *attempt = data;
    struct model_stream *stream = &attempt->stream;
    attempt->heard_at_ms = now_ms(attempt);
    attempt->event_count++;
    stream->scratch = arena_new();
    attempt->error = error_copy(stream->arena, read_event(stream, event));
    arena_free(stream->scratch);
    if (stream->text.length)
        buffer_free(&attempt->body);
    return !attempt->error;
}

static void check_deadlines(void *data);

static bool on_data(void *data, [[maybe_unused]] const struct fetch_response *response, struct slice bytes)
{
    struct model_attempt *attempt = data;
    /* Servers label streams and whole replies carelessly, so the first byte decides. */
    if (attempt->body_form == BODY_UNKNOWN && slice_trim(bytes).length)
        attempt->body_form = strchr("{<", *slice_trim(bytes).data) ? BODY_WHOLE : BODY_EVENTS;
    attempt->received_bytes += bytes.length;
    bool was_complete = attempt->stream.is_complete, is_too_large = attempt->received_bytes > MAX_STREAM_BYTES;
    if (attempt->body_form == BODY_EVENTS) {
        is_too_large |= sse_read(&attempt->reader, bytes) == SSE_TOO_LARGE;
    } else {
        buffer_add(&attempt->whole, bytes);
        is_too_large |= attempt->whole.length > MAX_EVENT_BYTES;
    }
    if (is_too_large)
        attempt->error = error_new(attempt->stream.arena, ERROR_TOO_LARGE,
                                   "its reply is over the limit of 4 MiB for one event or 64 MiB in all");
    if (attempt->stream.is_complete && !was_complete) {
        attempt->deadline_ms = now_ms(attempt) + LAST_BYTES_TIMEOUT_MS;
        timer_start(&attempt->timer, fetcher_loop(attempt->fetcher), LAST_BYTES_TIMEOUT_MS, check_deadlines, attempt);
    }
    return !attempt->error;
}

static void begin_request(void *data);

static void begin_again(struct model_attempt *attempt, int64_t delay_ms)
{
    end_request(attempt);
    timer_start(&attempt->timer, fetcher_loop(attempt->fetcher), delay_ms, begin_request, attempt);
}

static void retry_or_fail(struct model_attempt *attempt, const struct fetch_response *response,
                          const struct error *error)
{
    if (response->status == 401 && attempt->token && !attempt->has_renewed_token) {
        attempt->has_renewed_token = true;
        token_source_forget(attempt->model->token_source, attempt->token);
        begin_again(attempt, 0);
        return;
    }
    struct retry_headers headers = {fetch_header(response, "x-should-retry"), fetch_header(response, "retry-after-ms"),
                                    fetch_header(response, "Retry-After")};
    int status = attempt->stream.failure_status ? attempt->stream.failure_status
                 : error->code == ERROR_NETWORK ? 0
                                                : response->status;
    if (attempt->is_hasty || attempt->stream.text.length || attempt->retries >= attempt->model->max_retries ||
        error->code == ERROR_BLOCKED_ADDRESS || !retry_is_worthwhile(status, &headers)) {
        finish(attempt, error);
        return;
    }
    int64_t delay_ms = retry_delay_ms(attempt->retries++, &headers, clock_now_ms());
    if (delay_ms > MAX_RETRY_WAIT_MS || now_ms(attempt) + delay_ms >= attempt->deadline_ms)
        finish(attempt,
               error_new(attempt->stream.arena, ERROR_MODEL, "%s; the next try would be in %lld s, which is too late",
                         error->message, (long long)((delay_ms + SECOND_MS - 1) / SECOND_MS)));
    else
        begin_again(attempt, delay_ms);
}

/* Reads what was left when the body ended in good order. */
static const struct error *read_to_end(struct model_attempt *attempt)
{
    if (attempt->body_form == BODY_EVENTS)
        sse_finish(&attempt->reader);
    else if (attempt->body_form == BODY_WHOLE)
        on_event(attempt, &(struct sse_event){.name = "message", .id = "", .data = buffer_slice(&attempt->whole)});
    if (attempt->error || attempt->stream.is_complete)
        return attempt->error;
    if (attempt->body_form == BODY_EVENTS && attempt->event_count)
        return error_new(attempt->stream.arena, ERROR_NETWORK, "its stream ended before the answer did");
    return error_new(attempt->stream.arena, ERROR_BAD_REPLY, "its reply holds no answer; check base_url and api");
}

static void on_fetched(void *data, const struct fetch_response *response, const struct error *error)
{
    struct model_attempt *attempt = data;
    attempt->fetch = NULL;
    if (attempt->error || attempt->stream.is_complete)
        error = attempt->error;
    else if (response->status && !fetch_succeeded(response))
        error = refusal_explain(attempt->stream.arena, &attempt->stream, response->status, response->body);
    else if (!error)
        error = read_to_end(attempt);
    if (error)
        retry_or_fail(attempt, response, error);
    else
        finish(attempt, NULL);
}

struct deadline {
    int64_t at_ms, length_ms;
    const char *failing;
};

static struct deadline nearest_deadline(const struct model_attempt *attempt)
{
    const struct model *model = attempt->model;
    struct deadline nearest = {attempt->deadline_ms, model->timeout_ms, "did not finish within its timeout"};
    if (attempt->heard_at_ms + model->silence_timeout_ms < nearest.at_ms)
        nearest = (struct deadline){attempt->heard_at_ms + model->silence_timeout_ms, model->silence_timeout_ms,
                                    "sent nothing within its silence_timeout"};
    bool has_begun = attempt->stream.text.length || attempt->stream.gathered_bytes;
    if (attempt->is_hasty && !has_begun && attempt->started_at_ms + model->first_token_timeout_ms < nearest.at_ms)
        nearest = (struct deadline){attempt->started_at_ms + model->first_token_timeout_ms,
                                    model->first_token_timeout_ms, "did not begin within its first_token_timeout"};
    return nearest;
}

static void await_deadline(struct model_attempt *attempt)
{
    timer_start(&attempt->timer, fetcher_loop(attempt->fetcher), nearest_deadline(attempt).at_ms - now_ms(attempt),
                check_deadlines, attempt);
}

/* Events move the deadlines without touching the timer, which looks again when it fires. */
static void check_deadlines(void *data)
{
    struct model_attempt *attempt = data;
    struct arena *arena = attempt->stream.arena;
    struct deadline deadline = nearest_deadline(attempt);
    if (deadline.at_ms > now_ms(attempt))
        await_deadline(attempt);
    else if (attempt->stream.is_complete)
        finish(attempt, NULL);
    else
        finish(attempt, error_new(arena, ERROR_TIMEOUT, "it %s of %s", deadline.failing,
                                  duration_format(arena, deadline.length_ms)));
}

static void send_request(void *data, const char *token, const struct error *error)
{
    struct model_attempt *attempt = data;
    const struct model *model = attempt->model;
    if (error) {
        finish(attempt, error);
        return;
    }
    struct fetch_request request = {.method = "POST",
                                    .url = model->url,
                                    .headers = token ? (struct headers){.list.count = 0} : model->headers,
                                    .body = buffer_slice(&attempt->body),
                                    .trust = GATE_CONFIGURED,
                                    .ca_file = model->ca_file,
                                    .proxy = model->proxy,
                                    .max_bytes = MAX_ERROR_BODY_BYTES,
                                    .on_data = on_data,
                                    .on_done = on_fetched,
                                    .user = attempt};
    if (token) {
        attempt->token = text_copy(attempt->arena, token);
        redactor_add(attempt->arena, &attempt->redactor, token);
        LIST_EACH (header, model->headers.list)
            headers_add(attempt->arena, &request.headers, header->name, header->value);
        headers_set(attempt->arena, &request.headers, "Authorization", text_format(attempt->arena, "Bearer %s", token));
    }
    attempt->fetch = fetch_start(attempt->fetcher, &request);
}

static void begin_request(void *data)
{
    struct model_attempt *attempt = data;
    const struct model *model = attempt->model;
    struct arena *arena = arena_new();
    attempt->stream = (struct model_stream){.arena = arena,
                                            .model = model,
                                            .redactor = &attempt->redactor,
                                            .listener = &attempt->listener,
                                            .state = arena_alloc(arena, model->preset->api->state_bytes)};
    attempt->reader = (struct sse_reader){.max_event_bytes = MAX_EVENT_BYTES, .on_event = on_event, .user = attempt};
    attempt->body_form = BODY_UNKNOWN;
    attempt->received_bytes = attempt->event_count = 0;
    attempt->error = NULL;
    attempt->heard_at_ms = now_ms(attempt);
    await_deadline(attempt);
    attempt->token_wait = (struct token_wait){send_request, attempt};
    if (model->token_source)
        token_source_get(model->token_source, attempt->fetcher, &attempt->token_wait);
    else
        send_request(attempt, NULL, NULL);
}

struct model_attempt *model_attempt_start(struct fetcher *fetcher, const struct model *model,
                                          const struct model_request *request, bool is_hasty,
                                          const struct model_listener *listener)
{
    struct arena *arena = arena_new();
    struct model_attempt *attempt = ARENA_NEW(arena, struct model_attempt);
    *attempt = (struct model_attempt){
        arena, fetcher, model, *listener, .redactor.parent = model->redactor, .is_hasty = is_hasty};
    attempt->started_at_ms = now_ms(attempt);
    attempt->deadline_ms = attempt->started_at_ms + model->timeout_ms;
    attempt->renamings = request_write(arena, model, request, &attempt->body);
    begin_request(attempt);
    return attempt;
}
