#include "net/rate_limit.h"

#include "base/clock.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { SLOTS = 65536 };

/* The generic cell rate algorithm: a user's whole state is the time at which their allowance is full again. */
struct slot {
    uint64_t owner;
    int64_t full_at_us;
};

struct rate_limits {
    unsigned char hash_key[crypto_shorthash_KEYBYTES];
    struct slot *slots;
};

struct rate_limits *rate_limits_new(struct arena *arena)
{
    struct rate_limits *limits = ARENA_NEW(arena, struct rate_limits);
    crypto_shorthash_keygen(limits->hash_key);
    limits->slots = calloc(SLOTS, sizeof *limits->slots); /* pages that are never used cost nothing */
    if (!limits->slots)
        abort();
    arena_on_free(arena, free, limits->slots);
    return limits;
}

int64_t rate_limits_take(struct rate_limits *limits, const char *name, const struct address *address,
                         int64_t per_minute, int64_t now_ms)
{
    unsigned char identity[sizeof address->bytes + 32] = {0};
    memcpy(identity, address->bytes, sizeof address->bytes);
    memcpy(identity + sizeof address->bytes, name, strnlen(name, sizeof identity - sizeof address->bytes));
    uint64_t owner;
    crypto_shorthash((unsigned char *)&owner, identity, sizeof identity, limits->hash_key);

    const int64_t minute_us = MINUTE_MS * 1000LL, now_us = now_ms * 1000;
    struct slot *slot = &limits->slots[owner % SLOTS];
    int64_t full_at_us = MAX(slot->owner == owner ? slot->full_at_us : 0, now_us) + minute_us / per_minute;
    if (full_at_us - now_us > minute_us)
        return (full_at_us - now_us - minute_us + 999) / 1000;
    *slot = (struct slot){owner, full_at_us};
    return 0;
}
