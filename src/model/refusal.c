#include "model/refusal.h"

#include <string.h>

enum { MAX_QUOTED_BYTES = 500, PAYMENT_REQUIRED = 402, UNAVAILABLE = 503 };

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

static bool blames_a_field(const json *report)
{
    const char *field = json_text(json_pointer(report, "/error/param"));
    return field && *field && !text_starts_with(field, "messages") && !text_starts_with(field, "input") &&
           !text_equal(field, "prompt");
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
    static const char *const filtered[] = {"content_filter", "content_policy", "was flagged", NULL};
    static const char *const quota[] = {"insufficient_quota", "credit balance", NULL};
    static const char *const wrong_key[] = {"API key not valid", "valid API key", "authentication_error", NULL};
    if (status == 413 || (status != 429 && mentions(body, overflow))) {
        stream->reply.refusal = MODEL_REFUSED_LENGTH;
        stream->failure_status = 413;
        return "; the request is too long for the model's context, so lower context_tokens";
    }
    if (mentions(body, filtered)) {
        stream->reply.refusal = MODEL_REFUSED_CONTENT;
        stream->failure_status = 400;
        return "; the provider's content filter refused the request";
    }
    if (status == PAYMENT_REQUIRED || mentions(body, quota)) {
        stream->failure_status = PAYMENT_REQUIRED;
        return "; the account's quota or balance is used up";
    }
    if (status == 401 || status == 403 || mentions(body, wrong_key)) {
        stream->failure_status = status == 401 ? status : 403;
        return "; check api_key";
    }
    if (strstr(body, "Encrypted content is not supported"))
        return "; set echo_reasoning: false";
    if (status == 404)
        return "; check base_url and model";
    return status >= 300 && status < 400 ? "; set base_url to the address that it redirects to" : "";
}

static struct error *explain(struct arena *arena, struct model_stream *stream, int status, struct slice body)
{
    const json *report = json_parse_or_null(arena, body);
    const char *words = own_words(report);
    const char *said =
        text_excerpt(arena, redact_text(arena, stream->redactor, words ? slice_of(words) : body), MAX_QUOTED_BYTES);
    stream->failure_status = status;
    stream->failure_report = slice_copy(stream->arena, body);
    const char *advice = advise(stream, status, stream->failure_report);
    if (!stream->reply.refusal && (stream->failure_status == 400 || stream->failure_status == 422))
        stream->reply.refusal = *advice || blames_a_field(report) ? MODEL_REFUSED_SETTINGS : MODEL_REFUSED_CONTENT;
    return error_new(arena, ERROR_MODEL, "%s%s", said, advice);
}

struct error *refusal_explain(struct arena *arena, struct model_stream *stream, int status, struct slice body)
{
    const char *explained = explain(arena, stream, status, body)->message;
    return error_new(arena, ERROR_MODEL, "HTTP %d%s%s", status, *explained && *explained != ';' ? ": " : "", explained);
}

/* An error that follows a 200 is taken to be a passing one, unless it says otherwise. */
static int status_meant_by(const json *report, const char *text)
{
    static const char *const places[] = {"/error/code", "/error/status", "/code", "/status"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        int64_t status = json_integer(json_pointer(report, places[i]));
        if (status >= 400 && status < 600)
            return (int)status;
    }
    return strstr(text, "invalid_request") || strstr(text, "invalid_prompt") ? 400 : UNAVAILABLE;
}

struct error *model_stream_fail(struct model_stream *stream, const json *report)
{
    struct slice text = json_print(stream->scratch, report);
    return explain(stream->scratch, stream, status_meant_by(report, text.data), text);
}

struct error *refusal_of_answer(struct model_stream *stream, bool may_be_empty)
{
    const struct model_message *message = &stream->reply.message;
    const char *cause = "its answer is empty";
    int status = UNAVAILABLE;
    if (stream->ending == ENDING_FILTERED) {
        stream->reply.refusal = MODEL_REFUSED_CONTENT;
        cause = "the provider's content filter stopped its answer";
        status = 400;
    } else if (stream->ending == ENDING_FAILED) {
        cause = "the provider stopped its answer with an error";
    } else if (stream->text.length || message->calls.count || may_be_empty) {
        return NULL;
    } else if (stream->reply.is_cut_off) {
        cause = "it reached its limit on output before it said anything";
        status = 400;
    }
    stream->failure_status = status;
    return error_new(stream->arena, ERROR_MODEL, "%s", cause);
}
