#include "api/openai/resend.h"

#include "api/openai/place.h"
#include "base/clock.h"
#include "base/token.h"
#include "store/rows/chat_places.h"

/* OpenAI's clients count their tries in this header. By default they make three, of ten minutes each. */
#define RETRY_COUNT "X-Stainless-Retry-Count"
enum { RESEND_WINDOW_MS = 30 * MINUTE_MS };

struct resend resend_read(const struct request *request, const struct transcript *transcript)
{
    struct arena *arena = request->arena;
    const char *key = request_header(request, "Idempotency-Key"), *retry_count = request_header(request, RETRY_COUNT);
    if (!key && !retry_count)
        return (struct resend){0};
    const char *parts = text_format(arena, "%s%s", transcript_digest(transcript, transcript->count), key ? key : "");
    return (struct resend){.digest = token_sha256(arena, slice_of(parts)),
                           .is_marked = key || !text_equal(retry_count, "0"),
                           .is_own = key || transcript->names_user,
                           .since = key ? 0 : clock_now_ms() - RESEND_WINDOW_MS};
}

/* No header holds a line break, so no conversation's own Idempotency-Key can pass for this. */
const char *resend_key(struct arena *arena, const struct resend *resend)
{
    return resend->digest ? text_format(arena, "\n%s %u", resend->digest, resend->attempt) : NULL;
}

struct earlier_try resend_find(struct transaction *transaction, const struct resend *resend)
{
    const char *key = resend_key(transaction->arena, resend);
    if (resend->is_own)
        return (struct earlier_try){.conversation = conversations_find_by_request(transaction, key, resend->since)};
    const char *conversation = abandoned_requests_find(transaction, key, resend->since);
    return (struct earlier_try){.conversation = conversation,
                                .has_written =
                                    conversation &&
                                    place_has_written(transaction, conversation,
                                                      conversations_find_request(transaction, conversation, key).seq)};
}
