/* When a failed request is worth sending again. The rules are those of OpenAI's own SDKs. */
#pragma once
#include "base/arena.h"

/* Each may be NULL. */
struct retry_headers {
    const char *should_retry, *retry_after_ms, *retry_after;
};

/* status is 0 for a failure of the network. */
bool retry_is_worthwhile(int status, const struct retry_headers *headers);

/* What the provider asked for, or else a back-off with jitter. The first retry is attempt 0. */
int64_t retry_delay_ms(unsigned attempt, const struct retry_headers *headers, int64_t now_ms);
