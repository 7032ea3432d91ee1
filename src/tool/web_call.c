#include "tool/web_call.h"

#include "net/outbound.h"
#include "tool/reply/failure.h"
#include "tool/reply/markup.h"
#include "tool/reply/readable.h"

#include <string.h>
#include <sys/param.h>

enum { MAX_QUOTED_BYTES = 2000, MAX_SEARCHED_BYTES = 64 * 1024 };

/* The last reply, copied into the call's arena. */
struct reply {
    int status;
    const char *content_type;
    struct slice body;
};

struct web_call {
    struct fetch_request request;
    const json *picking;
    struct auth_request authorization;
    struct fetch *fetch;
    struct reply reply;
};

struct error *web_access_compile(struct compilation *compilation, const json *config, struct web_access *out)
{
    return outbound_compile_ca_file(compilation, config, &out->ca_file);
}

static struct error *decode_text(struct arena *arena, const struct reply *reply, struct slice *out)
{
    return reply_make_readable(arena, reply->content_type, reply->body, out);
}

static const char *quote(struct tool_call *call, struct slice text)
{
    return redact_excerpt(call->arena, &call->redactor, text_shorten(text, MAX_SEARCHED_BYTES),
                          MIN(MAX_QUOTED_BYTES, call->function->tool->max_response_bytes));
}

static const json *pick(struct arena *arena, const json *reply, const json *picking)
{
    if (json_is_string(picking)) {
        const json *found = json_pointer(reply, json_text(picking));
        return found ? found : json_new_null(arena);
    }
    json *picked = json_new_object(arena);
    JSON_EACH (member, picking)
        json_set(arena, picked, member.key, pick(arena, reply, member.value));
    return picked;
}

static struct error *read_success(struct tool_call *call, const struct reply *reply, const json **out)
{
    struct arena *arena = call->arena;
    const json *picking = ((struct web_call *)call->state)->picking;
    if (!slice_trim(reply->body).length) {
        json *empty = json_new_object(arena);
        json_set_integer(arena, empty, "status", reply->status);
        *out = empty;
        return NULL;
    }
    struct slice text;
    struct error *error = decode_text(arena, reply, &text);
    if (error)
        return error;
    /* Many servers label JSON as text/html; but a plain "42" or "null" under such a label is text. */
    bool must_be_json = picking || text_ends_with(header_media_type(arena, reply->content_type), "json");
    json *value = NULL;
    error = json_parse(arena, text, JSON_LENIENT, &value);
    const json *document = error ? markup_xml_to_data(arena, text) : NULL;
    if (document) {
        call->whole_reply = document;
        *out = picking ? pick(arena, document, picking) : document;
        return NULL;
    }
    call->whole_reply = error ? json_new_slice(arena, text) : value;
    if (error && must_be_json)
        return error_new(arena, ERROR_BAD_REPLY, "the reply is %s. It begins: %s", error->message,
                         text_excerpt(arena, slice_of(quote(call, text)), 200));
    if (picking)
        *out = pick(arena, value, picking);
    else
        *out = must_be_json || json_is_object(value) || json_is_array(value) ? value : json_new_slice(arena, text);
    return NULL;
}

/* SOAP 1.1 sends every fault with 500. Its code tells a refusal of the request from a failure of the server. */
static const char *find_soap_refusal(struct arena *arena, struct slice text)
{
    const json *document = text.length <= MAX_SEARCHED_BYTES ? markup_xml_to_data(arena, text) : NULL;
    const json *fault = json_pointer(document, "/Envelope/Body/Fault");
    const char *code = json_text(json_pointer(fault, json_get(fault, "Code") ? "/Code/Value" : "/faultcode"));
    if (!code)
        return NULL;
    const char *colon = strchr(code, ':'), *name = colon ? colon + 1 : code;
    bool blames_request = text_equal(name, "Client") || text_starts_with(name, "Client.") || text_equal(name, "Sender");
    return blames_request ? reply_find_failure(arena, document, NULL) : NULL;
}

static struct error *explain_status(struct tool_call *call, const struct reply *reply)
{
    struct slice text;
    if (decode_text(call->arena, reply, &text))
        text = slice_of("");
    const char *refusal = reply->status == 500 ? find_soap_refusal(call->arena, text) : NULL;
    if (refusal)
        return error_new(call->arena, ERROR_TOOL_FAILED, "the request was refused: %s", quote(call, slice_of(refusal)));
    bool reply_was_lost = call->function->is_write && fetch_status_leaves_doubt(reply->status);
    return error_new(call->arena, reply_was_lost ? ERROR_NETWORK : ERROR_HTTP_STATUS, "HTTP %d%s%s", reply->status,
                     slice_trim(text).length ? ": " : "", quote(call, text));
}

static void trace_response(struct tool_call *call, const struct reply *reply)
{
    json *shown = json_set_object(call->arena, call->trace, "response");
    json_set_integer(call->arena, shown, "status", reply->status);
    json_set_text(call->arena, shown, "content_type", reply->content_type);
    json_set_integer(call->arena, shown, "bytes", (int64_t)reply->body.length);
    struct slice text;
    if (!decode_text(call->arena, reply, &text))
        json_set_text(call->arena, shown, "body", quote(call, text));
}

/* The model must not take a write that worked for one to be tried again. */
static struct error *after_success(struct tool_call *call, int status, struct error *error)
{
    if (!error || !call->function->is_write)
        return error;
    return error_new(call->arena, ERROR_BAD_REPLY, "the request succeeded with HTTP %d, so do not repeat it; but %s",
                     status, error->message);
}

static struct error *read_reply(struct tool_call *call, const json **out)
{
    const struct reply *reply = &((struct web_call *)call->state)->reply;
    return after_success(call, reply->status, read_success(call, reply, out));
}

/* A redirect after a write may lead to its result, or to a page for signing in. */
static struct error *doubt_redirected_write(struct tool_call *call, const struct reply *reply,
                                            const struct error *error)
{
    if (!error && !text_equal(header_media_type(call->arena, reply->content_type), "text/html"))
        return NULL;
    return error_new(call->arena, ERROR_NETWORK, "the server answered with a redirect, which led to %s",
                     error ? text_format(call->arena, "this: %s", error->message) : "a web page");
}

static void on_fetched(void *data, const struct fetch_response *response, const struct error *failure)
{
    struct tool_call *call = data;
    struct arena *arena = call->arena;
    struct web_call *web = call->state;
    struct slice body = failure ? slice_of("") : response->body;
    web->fetch = NULL;
    web->reply = (struct reply){response->status,
                                text_copy(arena, fetch_header(response, "Content-Type")),
                                {slice_copy(arena, body), body.length}};
    if (call->trace && response->status)
        trace_response(call, &web->reply);
    if (!failure && auth_take_refusal(&web->authorization, response))
        return;
    call->was_never_sent = !response->was_sent;
    call->exchange.http_status = response->status;
    call->exchange.retry_after = text_copy(arena, fetch_header(response, "Retry-After"));
    struct error *error = error_copy(arena, failure);
    if (!error && !fetch_succeeded(response))
        error = explain_status(call, &web->reply);
    if (call->function->is_write && response->was_diverted)
        error = doubt_redirected_write(call, &web->reply, error);
    else if (fetch_succeeded(response))
        error = after_success(call, response->status, error);
    if (error)
        tool_call_finish(call, NULL, error);
    else
        tool_call_finish_reading(call, body.length, read_reply);
}

static void on_authorized(void *data, struct error *error)
{
    struct tool_call *call = data;
    struct web_call *web = call->state;
    if (error)
        tool_call_finish(call, NULL, error);
    else
        web->fetch = fetch_start(call->runtime->fetcher, &web->request);
}

static void trace_request(struct tool_call *call, const struct web_request *request)
{
    json *shown = json_set_object(call->arena, call->trace, "request");
    json_set_text(call->arena, shown, "method", request->method);
    json_set_text(call->arena, shown, "url", request->url);
    json *headers = json_set_object(call->arena, shown, "headers");
    LIST_EACH (header, request->headers.list)
        json_set_text(call->arena, headers, header->name, header->value);
    if (request->body.data)
        json_set_text(call->arena, shown, "body", quote(call, request->body));
}

static bool has_idempotency_key(const struct headers *headers)
{
    static const char *const names[] = {"Idempotency-Key", "X-Idempotency-Key", "Idempotence-Key"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (slice_of(headers_get(headers, names[i])).length)
            return true;
    return false;
}

void web_call_prepare(struct tool_call *call, const struct web_request *request)
{
    struct web_call *web = call->state = ARENA_NEW(call->arena, struct web_call);
    web->picking = request->picking;
    call->exchange.is_repeatable = has_idempotency_key(&request->headers);
    web->request = (struct fetch_request){.method = request->method,
                                          .url = request->url,
                                          .headers = request->headers,
                                          .body = request->body,
                                          .trust = request->is_untrusted ? GATE_UNTRUSTED : GATE_CONFIGURED,
                                          .allowed_networks = call->caller->allowed_networks,
                                          .ca_file = request->access->ca_file,
                                          .is_write = call->function->is_write,
                                          .follows_redirects = true,
                                          .keeps_cookies = true,
                                          .accepts_compression = true,
                                          .max_bytes = WEB_CALL_MAX_REPLY_BYTES,
                                          .on_done = on_fetched,
                                          .user = call};
    if (!headers_get(&request->headers, "Accept"))
        headers_add(call->arena, &web->request.headers, "Accept", "application/json, */*;q=0.8");
    if (call->span.is_recorded && !headers_get(&request->headers, "traceparent"))
        headers_add(call->arena, &web->request.headers, "traceparent", span_traceparent(call->arena, &call->span));
    web->authorization = (struct auth_request){.arena = call->arena,
                                               .tool = call->function->tool,
                                               .runtime = call->runtime,
                                               .caller = call->caller,
                                               .redactor = &call->redactor,
                                               .request = &web->request,
                                               .on_ready = on_authorized,
                                               .user = call};
    if (call->trace)
        trace_request(call, request);
}

void web_call_start(struct tool_call *call)
{
    call->was_never_sent = true;
    auth_apply(&((struct web_call *)call->state)->authorization);
}

void web_call_cancel(struct tool_call *call)
{
    struct web_call *web = call->state;
    auth_cancel(&web->authorization);
    call->was_never_sent = !fetch_cancel(web->fetch);
}
