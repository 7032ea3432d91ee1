#include "api/openai/resend.h"

#include "base/clock.h"
#include "base/token.h"
#include "store/rows/conversations.h"

/* OpenAI's clients count their tries in this header. By default they make three, of ten minutes each. */
#define RETRY_COUNT "X-Stainless-Retry-Count"
enum { RESEND_WINDOW_MS = 30 * MINUTE_MS };

struct search {
    struct store_job job;
    const char *key, *conversation_id;
    int64_t since;
    void (*found)(void *user, const char *conversation_id, const struct error *error);
    void *user;
};

const char *resend_key(const struct request *request)
{
    static const char *const identifying[] = {"Idempotency-Key", "X-Customer-Id", "X-Customer-Groups", "X-User-Token"};
    if (!request_header(request, RETRY_COUNT) && !request_header(request, "Idempotency-Key"))
        return NULL;
    struct buffer parts = {.arena = request->arena};
    buffer_add(&parts, slice_of(request->credential.key_id));
    for (size_t i = 0; i < COUNT_OF(identifying); i++) {
        buffer_add_byte(&parts, '\n');
        buffer_add(&parts, slice_of(request_header(request, identifying[i])));
    }
    buffer_format(&parts, "\n%s", token_sha256(request->arena, request->exchange->body));
    /* No header holds a line break, so no conversation's own Idempotency-Key can pass for this. */
    return text_format(request->arena, "\n%s", token_sha256(request->arena, buffer_slice(&parts)));
}

static void run_search(struct transaction *transaction, void *data)
{
    struct search *search = data;
    search->conversation_id = conversations_find_by_request(transaction, search->key, search->since);
}

static void on_searched(void *data, struct error *error)
{
    struct search *search = data;
    search->found(search->user, search->conversation_id, error);
}

void resend_find_earlier(struct request *request, const char *key,
                         void (*found)(void *user, const char *conversation_id, const struct error *error), void *user)
{
    bool is_named = request_header(request, "Idempotency-Key");
    if (!key || (!is_named && text_equal(request_header(request, RETRY_COUNT), "0"))) {
        found(user, NULL, NULL);
        return;
    }
    struct search *search = ARENA_NEW(request->arena, struct search);
    *search = (struct search){.job = {.arena = request->arena, .run = run_search, .done = on_searched, .user = search},
                              .key = key,
                              .since = is_named ? 0 : clock_now_ms() - RESEND_WINDOW_MS,
                              .found = found,
                              .user = user};
    store_read(request->api->options.runtime->store, &search->job);
}
