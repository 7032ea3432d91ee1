#include "conversation/guests/daily_limits.h"

#include "base/clock.h"

#include <string.h>

#define SITE_PREFIX "/48"
enum { SITE_BYTES = 6, ADDRESSES_PER_SITE = 5 };

const struct guest_unit guest_units[GUEST_MEASURE_COUNT] = {
    [GUEST_TOKENS] = {.name = "tokens", .size = 1},
    [GUEST_BYTES] = {.name = "megabytes", .size = 1000000},
    [GUEST_VOICE_MS] = {.name = "voice_minutes", .size = MINUTE_MS},
    [GUEST_FILE_BYTES] = {.name = "file_megabytes", .size = 1000000},
};

struct guest_addresses daily_limit_addresses(struct arena *arena, const char *guest_address)
{
    struct address site;
    if (!address_parse(guest_address, &site) || address_is_ipv4(&site))
        return (struct guest_addresses){.items = {ALL_GUESTS, guest_address}, .count = 2};
    memset(site.bytes + SITE_BYTES, 0, sizeof site.bytes - SITE_BYTES);
    return (struct guest_addresses){.items = {ALL_GUESTS,
                                              text_format(arena, "%s" SITE_PREFIX, address_format(arena, &site)),
                                              text_format(arena, "%s/64", guest_address)},
                                    .count = 3};
}

const char *daily_limit_name(enum guest_measure measure, const char *address)
{
    static const struct {
        const char *in_all, *per_address;
    } names[GUEST_MEASURE_COUNT] = {
        [GUEST_TOKENS] = {"daily_tokens", "daily_tokens_per_address"},
        [GUEST_BYTES] = {"daily_megabytes", "daily_megabytes_per_address"},
        [GUEST_VOICE_MS] = {"daily_voice_minutes", "daily_voice_minutes_per_address"},
        [GUEST_FILE_BYTES] = {"daily_file_megabytes", "daily_file_megabytes_per_address"},
    };
    return *address ? names[measure].per_address : names[measure].in_all;
}

int64_t daily_limit(const struct settings *settings, enum guest_measure measure, const char *address)
{
    return settings_guest_limit(settings, daily_limit_name(measure, address)) * guest_units[measure].size *
           (text_ends_with(address, SITE_PREFIX) ? ADDRESSES_PER_SITE : 1);
}

void daily_limits_of_address(const struct settings *settings, int64_t out[GUEST_MEASURE_COUNT])
{
    for (enum guest_measure measure = 0; measure < GUEST_MEASURE_COUNT; measure++)
        out[measure] = daily_limit(settings, measure, "any");
}
