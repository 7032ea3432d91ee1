#include "scenario/script_http.h"

#include "net/url.h"
#include "tool/reply/markup.h"

#include <ctype.h>
#include <string.h>

enum { MAX_TIMEOUT_MS = 25000 };

#define MOCKED_ANSWER "{\"status\": 200, \"headers\": {}, \"body\": \"{\\\"ok\\\": true}\"}"

json *script_http_failure(struct arena *arena, const char *message)
{
    json *answer = json_new_object(arena);
    json_set_text(arena, answer, "error", text_copy(arena, message));
    return answer;
}

static json *describe_headers(struct arena *arena, const struct fetch_response *response)
{
    json *headers = json_new_object(arena);
    const char *name;
    for (void *position = NULL; (name = fetch_next_header(response, &position));) {
        const char *value = fetch_header_list(response, name);
        if (!text_is_utf8(slice_of(name)) || !text_is_utf8(slice_of(value)))
            continue;
        char *key = text_copy(arena, name);
        for (char *letter = key; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        json_set_text(arena, headers, key, text_copy(arena, value));
    }
    return headers;
}

static bool read_body(struct arena *arena, const struct fetch_response *response, struct slice *out)
{
    const char *charset = header_parameter(arena, fetch_header(response, "Content-Type"), "charset");
    *out = slice_of("");
    return !response->body.length || text_decode(arena, response->body, charset ? charset : "UTF-8", out) ||
           (text_starts_with(response->body.data, "<?xml") && !markup_recode_xml(arena, response->body, out));
}

static json *describe(struct arena *arena, const struct fetch_response *response)
{
    struct slice body;
    if (!read_body(arena, response, &body))
        return script_http_failure(
            arena, text_format(arena, "the reply, HTTP %d, is not text in its charset", response->status));
    json *answer = json_new_object(arena);
    json_set(arena, answer, "headers", describe_headers(arena, response));
    json_set(arena, answer, "body", json_new_slice(arena, body));
    json_set_integer(arena, answer, "status", response->status);
    return answer;
}

static void on_fetched(void *data, const struct fetch_response *response, const struct error *error)
{
    struct script_http *http = data;
    http->fetch = NULL;
    http->on_done(http->user,
                  error ? script_http_failure(http->arena, error->message) : describe(http->arena, response));
}

bool script_http_is_write(const json *written)
{
    const char *method = json_get_text(written, "method");
    return !text_equal(method, "GET") && !text_equal(method, "HEAD");
}

static struct error *prepare(struct arena *arena, const json *written, struct fetch_request *request)
{
    static const char *const methods[] = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (text_equal(methods[i], json_get_text(written, "method")))
            request->method = methods[i];
    if (!request->method)
        return error_new(arena, ERROR_INVALID, "this is no HTTP method");
    request->is_write = script_http_is_write(written);
    struct url url;
    struct error *error = url_parse(arena, json_slice(json_get(written, "url")).data, &url);
    if (error)
        return error;
    request->url = url.text;
    JSON_EACH (header, json_get(written, "headers")) {
        struct slice name = json_slice(json_at(header.value, 0)), value = json_slice(json_at(header.value, 1));
        if ((error = header_check_name(arena, name.data)) || (error = header_check_value(arena, value)))
            return error_prefix(arena, error, "the header %s", text_excerpt(arena, name, 60));
        headers_set(arena, &request->headers, name.data, value.data);
    }
    if (request->is_write)
        request->body = json_slice(json_get(written, "body"));
    int64_t timeout_ms = json_get_integer(written, "timeout");
    request->timeout_ms = timeout_ms > 0 && timeout_ms < MAX_TIMEOUT_MS ? timeout_ms : MAX_TIMEOUT_MS;
    return NULL;
}

void script_http_start(struct script_http *http, const json *written)
{
    struct fetch_request request = {.trust = GATE_UNTRUSTED,
                                    .allowed_networks = http->allowed_networks,
                                    .redactor = http->redactor,
                                    .follows_redirects = true,
                                    .accepts_compression = true,
                                    .max_bytes = SCRIPT_HTTP_MAX_REPLY_BYTES,
                                    .on_done = on_fetched,
                                    .user = http};
    const struct error *error = prepare(http->arena, written, &request);
    http->is_write = request.is_write;
    if (error)
        http->on_done(http->user, script_http_failure(http->arena, error->message));
    else if (http->mocks_writes && http->is_write)
        http->on_done(http->user, json_parse_or_null(http->arena, slice_of(MOCKED_ANSWER)));
    else
        http->fetch = fetch_start(http->fetcher, &request);
}

void script_http_interrupt(struct script_http *http)
{
    if (!http->fetch || http->is_write)
        return;
    fetch_cancel(http->fetch);
    http->fetch = NULL;
    http->on_done(http->user, script_http_failure(http->arena, "the turn was interrupted"));
}
