#include "model/token_source.h"

#include "base/clock.h"
#include "base/token.h"
#include "model/refusal.h"
#include "net/form.h"

enum { EXCHANGE_TIMEOUT_MS = 15000, MAX_REPLY_BYTES = 64 * 1024, MARGIN_MS = MINUTE_MS };

struct token_source {
    const struct model *model;
    const char *url, *key, *scope;

    struct loop *loop;
    struct arena *arena; /* of the exchange under way, and then of its outcome */
    struct fetch *fetch;
    const char *token;
    const struct error *error;
    int64_t expires_at;

    TAILQ_HEAD(, token_wait) waits;
    struct task serve;
};

static void close_source(void *data)
{
    struct token_source *source = data;
    fetch_cancel(source->fetch);
    task_cancel(&source->serve);
    arena_free(source->arena);
}

struct token_source *token_source_new(struct arena *arena, const struct model *model, const char *url, const char *key,
                                      const char *scope)
{
    struct token_source *source = ARENA_NEW(arena, struct token_source);
    *source = (struct token_source){model, url, key, scope};
    TAILQ_INIT(&source->waits);
    arena_on_free(arena, close_source, source);
    return source;
}

void token_source_cancel(struct token_wait *wait)
{
    if (wait->source)
        TAILQ_REMOVE(&wait->source->waits, wait, link);
    wait->source = NULL;
}

/* One at a time, since a waiter's turn may end and take the model, and this source, with it. */
static void serve_next(void *data)
{
    struct token_source *source = data;
    struct token_wait *wait = TAILQ_FIRST(&source->waits);
    if (!wait || source->fetch)
        return;
    token_source_cancel(wait);
    task_defer(&source->serve, source->loop, serve_next, source);
    wait->on_ready(wait->user, source->token, source->error);
}

static struct error *read_token(struct token_source *source, const struct fetch_response *response)
{
    struct arena *arena = source->arena;
    if (!fetch_succeeded(response))
        return refusal_explain(arena, &(struct model_stream){.arena = arena, .redactor = source->model->redactor},
                               response->status, response->body);
    const json *reply = json_parse_or_null(arena, response->body);
    source->token = json_get_text(reply, "access_token");
    source->expires_at = json_get_integer(reply, "expires_at");
    return source->token ? NULL : error_new(arena, ERROR_BAD_REPLY, "the reply has no access_token; check token_url");
}

static void on_exchanged(void *data, const struct fetch_response *response, const struct error *failure)
{
    struct token_source *source = data;
    source->fetch = NULL;
    struct error *error = failure ? error_copy(source->arena, failure) : read_token(source, response);
    source->error = error_prefix(source->arena, error, "getting a token");
    task_defer(&source->serve, source->loop, serve_next, source);
}

static void exchange(struct token_source *source, struct fetcher *fetcher)
{
    arena_free(source->arena);
    struct arena *arena = source->arena = arena_new();
    source->token = NULL;
    struct buffer form = {.arena = arena};
    form_add(arena, &form, "scope", json_new_text(arena, source->scope));
    struct fetch_request request = {.method = "POST",
                                    .url = source->url,
                                    .body = buffer_slice(&form),
                                    .trust = GATE_CONFIGURED,
                                    .ca_file = source->model->ca_file,
                                    .proxy = source->model->proxy,
                                    .timeout_ms = EXCHANGE_TIMEOUT_MS,
                                    .max_bytes = MAX_REPLY_BYTES,
                                    .on_done = on_exchanged,
                                    .user = source};
    const char *random = token_new_secret(arena, "");
    headers_add(
        arena, &request.headers, "RqUID",
        text_format(arena, "%.8s-%.4s-4%.3s-a%.3s-%.12s", random, random + 8, random + 12, random + 15, random + 18));
    headers_add(arena, &request.headers, "Authorization", text_format(arena, "Basic %s", source->key));
    headers_add(arena, &request.headers, "Content-Type", "application/x-www-form-urlencoded");
    source->fetch = fetch_start(fetcher, &request);
}

void token_source_get(struct token_source *source, struct fetcher *fetcher, struct token_wait *wait)
{
    source->loop = fetcher_loop(fetcher);
    wait->source = source;
    TAILQ_INSERT_TAIL(&source->waits, wait, link);
    if (source->token && clock_now_ms() + MARGIN_MS < source->expires_at)
        task_defer(&source->serve, source->loop, serve_next, source);
    else if (!source->fetch)
        exchange(source, fetcher);
}

void token_source_forget(struct token_source *source, const char *token)
{
    if (text_equal(source->token, token))
        source->expires_at = 0;
}
