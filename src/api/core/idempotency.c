#include "api/core/idempotency.h"

#include "api/core/access.h"
#include "base/log.h"
#include "base/token.h"
#include "store/rows/request_replies.h"

struct idempotency {
    struct request *request;
    const char *id, *signature;
    const struct request_reply_row *earlier;
    int status;
    const json *body;
    const char *sealed; /* a reply may hold a new key */
    struct store_job job;
};

static const char purpose[] = "request reply";

static const struct vault *vault_of(const struct request *request)
{
    return request->api->options.runtime->vault;
}

static void submit(struct idempotency *once, void (*run)(struct transaction *transaction, void *once),
                   void (*done)(void *once, struct error *error))
{
    once->job = (struct store_job){.arena = once->request->arena, .run = run, .done = done, .user = once};
    store_write(once->request->api->options.runtime->store, &once->job);
}

static void claim(struct transaction *transaction, void *data)
{
    struct idempotency *once = data;
    once->earlier = request_replies_claim(transaction, once->id, once->signature);
}

static void answer_repeat(struct request *request, const struct idempotency *once)
{
    struct arena *arena = request->arena;
    const struct request_reply_row *earlier = once->earlier;
    struct slice text;
    if (!text_equal(earlier->request, once->signature)) {
        request_fail(request, error_new(arena, ERROR_CONFLICT, "this Idempotency-Key was used for another request"));
    } else if (!earlier->reply && !earlier->is_node_gone) {
        request_set_header(request, "Retry-After", "1");
        request_fail(request, error_new(arena, ERROR_CONFLICT, "the first try is still running; ask again shortly"));
    } else if (!earlier->reply || !vault_unseal(arena, vault_of(request), purpose, earlier->reply, &text)) {
        request_fail(request, error_new(arena, ERROR_OUTCOME_UNKNOWN,
                                        "the server stopped during the first try; check whether it took effect"));
    } else {
        const json *kept = json_parse_or_null(arena, text);
        if (json_get(kept, "etag"))
            request_set_header(request, "ETag", json_get_text(kept, "etag"));
        request->audit.is_settled = true;
        request_reply(request, (int)json_get_integer(kept, "status"), json_get(kept, "body"));
    }
}

static void on_claimed(void *data, struct error *error)
{
    struct idempotency *once = data;
    struct request *request = once->request;
    if (error) {
        request_fail(request, error);
    } else if (once->earlier) {
        answer_repeat(request, once);
    } else {
        request->idempotency = once;
        request->compiled->route->handle(request);
    }
}

/* Messages and calls keep their keys in their own rows, in the same commit. */
static bool is_covered(const struct route *route)
{
    return text_starts_with(route->path, "/v1/admin/") && !text_equal(route->method, "GET") &&
           !route->changes_nothing && !route->is_raw && !route->needs_no_key;
}

void idempotency_handle_once(struct request *request)
{
    struct arena *arena = request->arena;
    const struct exchange *exchange = request->exchange;
    const char *key = NULL;
    struct error *error = is_covered(request->compiled->route) ? request_read_idempotency_key(request, &key) : NULL;
    if (error) {
        request_fail(request, error);
        return;
    }
    if (!key) {
        request->compiled->route->handle(request);
        return;
    }
    const char *asked = text_format(arena, "%s %s?%s %s", exchange->method, exchange->path,
                                    exchange->query ? exchange->query : "", token_sha256(arena, exchange->body));
    struct idempotency *once = ARENA_NEW(arena, struct idempotency);
    *once = (struct idempotency){
        .request = request,
        .id = token_sha256(arena, slice_of(text_format(arena, "%s %s", access_actor(request), key))),
        .signature = vault_sign(arena, vault_of(request), purpose, slice_of(asked))};
    submit(once, claim, on_claimed);
}

static void keep(struct transaction *transaction, void *data)
{
    const struct idempotency *once = data;
    request_replies_settle(transaction, once->id, once->sealed);
}

/* The change is made, so the reply says so whatever became of its copy. */
static void on_kept(void *data, struct error *error)
{
    const struct idempotency *once = data;
    if (error)
        log_error("the reply to a request with an Idempotency-Key is not kept: %s", error->message);
    request_reply(once->request, once->status, once->body);
}

bool idempotency_keep_then_reply(struct request *request, int status, const json *body)
{
    struct arena *arena = request->arena;
    struct idempotency *once = request->idempotency;
    if (!once)
        return false;
    request->idempotency = NULL;
    request->exchange->on_disconnect = NULL;
    once->status = status;
    once->body = body ? json_new_raw(arena, json_print(arena, body)) : NULL;
    /* A refusal has changed nothing, so the same request may be tried again. */
    if (status < 400) {
        json *kept = json_new_object(arena);
        json_set_integer(arena, kept, "status", status);
        json_set_text(arena, kept, "etag", headers_get(&request->exchange->reply_headers, "ETag"));
        json_set(arena, kept, "body", once->body);
        once->sealed = vault_seal(arena, vault_of(request), purpose, json_print(arena, kept));
    }
    submit(once, keep, on_kept);
    return true;
}
