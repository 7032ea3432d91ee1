/* The daily limits of settings.guest_limits. An address here may also be an IPv6 network, or ALL_GUESTS. */
#pragma once
#include "conversation/settings.h"
#include "store/rows/guest_usage.h"

struct guest_unit {
    const char *name; /* as the settings and the API count the measure */
    int64_t size;
};
extern const struct guest_unit guest_units[GUEST_MEASURE_COUNT];

struct guest_addresses {
    const char *items[3];
    size_t count;
};

/* All that a guest's use counts against, from the widest. One who has an IPv6 address may have its whole /48. */
struct guest_addresses daily_limit_addresses(struct arena *arena, const char *guest_address);

/* The key in settings.guest_limits. */
const char *daily_limit_name(enum guest_measure measure, const char *address);

int64_t daily_limit(const struct settings *settings, enum guest_measure measure, const char *address);
void daily_limits_of_address(const struct settings *settings, int64_t out[GUEST_MEASURE_COUNT]);
