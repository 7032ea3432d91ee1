#include "model/refusal.h"

#include <string.h>

enum { MAX_QUOTED_BYTES = 500, PAYMENT_REQUIRED = 402 };

static const char *own_words(const json *body)
{
    static const char *const places[] = {"/error/message", "/0/error/message", "/error", "/message", "/detail"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (json_is_string(json_pointer(body, places[i])))
            return json_text(json_pointer(body, places[i]));
    return NULL;
}

static bool mentions(const char *text, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (strcasestr(text, *phrases))
            return true;
    return false;
}

/* No status is kept for these causes, so they are known by the providers' words. */
static const char *advise(struct model_stream *stream, int status, const char *body)
{
    static const char *const overflow[] = {"context_length",
                                           "context length",
                                           "context window",
                                           "context size",
                                           "context limit",
                                           "number of input tokens",
                                           "prompt is too long",
                                           "maximum number of tokens",
                                           NULL};
    static const char *const quota[] = {"insufficient_quota", "credit balance", NULL};
    static const char *const wrong_key[] = {"API key not valid", "valid API key", NULL};
    if (status == 413 || (status != 429 && mentions(body, overflow))) {
        stream->reply.has_overflowed = true;
        stream->failure_status = 413;
        return "; the request is too long for the model's context, so lower context_tokens";
    }
    if (status == PAYMENT_REQUIRED || mentions(body, quota)) {
        stream->failure_status = PAYMENT_REQUIRED;
        return "; the account's quota or balance is used up";
    }
    if (status == 401 || status == 403 || mentions(body, wrong_key))
        return "; check api_key";
    if (strstr(body, "Encrypted content is not supported"))
        return "; set echo_reasoning: false";
    if (status == 404)
        return "; check base_url and model";
    return status >= 300 && status < 400 ? "; set base_url to the address that it redirects to" : "";
}

struct error *refusal_explain(struct arena *arena, struct model_stream *stream, int status, struct slice body)
{
    const char *words = own_words(json_parse_or_null(arena, body));
    const char *said =
        text_excerpt(arena, redact_text(arena, stream->redactor, words ? slice_of(words) : body), MAX_QUOTED_BYTES);
    stream->failure_status = status;
    const char *advice = advise(stream, status, slice_copy(arena, body));
    return status ? error_new(arena, ERROR_MODEL, "HTTP %d%s%s%s", status, *said ? ": " : "", said, advice)
                  : error_new(arena, ERROR_MODEL, "%s%s", said, advice);
}

struct error *model_stream_fail(struct model_stream *stream, const json *report)
{
    static const char *const passing[] = {"overloaded_error", "api_error", "server_error", "rate_limit", NULL};
    struct slice text = json_print(stream->scratch, report);
    struct error *error = refusal_explain(stream->scratch, stream, 0, text);
    if (!stream->failure_status && mentions(text.data, passing))
        stream->failure_status = 503;
    return error;
}
