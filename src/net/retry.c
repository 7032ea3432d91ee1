#include "net/retry.h"

#include "base/clock.h"

#include <curl/curl.h>
#include <math.h>
#include <sodium.h>
#include <stdlib.h>

enum { FIRST_BACK_OFF_MS = 500, LONGEST_BACK_OFF_MS = 8000 };

bool retry_is_worthwhile(int status, const struct retry_headers *headers)
{
    if (text_equal(headers->should_retry, "true") || text_equal(headers->should_retry, "false"))
        return *headers->should_retry == 't';
    return status == 0 || status == 408 || status == 409 || status == 429 || status >= 500;
}

static bool read_amount(const char *text, double *out)
{
    if (!text)
        return false;
    char *end;
    *out = strtod(text, &end);
    return end != text && !*end && *out >= 0;
}

int64_t retry_delay_ms(unsigned attempt, const struct retry_headers *headers, int64_t now_ms)
{
    double amount;
    if (read_amount(headers->retry_after_ms, &amount))
        return (int64_t)ceil(fmin(amount, DAY_MS));
    if (read_amount(headers->retry_after, &amount))
        return (int64_t)ceil(fmin(amount * SECOND_MS, DAY_MS));
    int64_t date_ms = headers->retry_after ? curl_getdate(headers->retry_after, NULL) * SECOND_MS : -1;
    if (date_ms >= 0)
        return date_ms > now_ms ? date_ms - now_ms : 0;
    int64_t back_off_ms = (int64_t)fmin(ldexp(FIRST_BACK_OFF_MS, (int)attempt), LONGEST_BACK_OFF_MS);
    return back_off_ms - randombytes_uniform(back_off_ms / 4);
}
