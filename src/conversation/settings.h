/* The project's settings. Every snapshot has them, if only as defaults. */
#pragma once
#include "base/resource.h"
#include "locale/hours.h"
#include "net/gate.h"

struct settings {
    const json *config;
    const char *timezone;
    const char *phone_region; /* may be NULL */
    struct hours hours;
    struct networks allowed_networks, trusted_proxies;
    int64_t token_lifetime_ms, idle_timeout_ms;
};

extern const struct resource_type settings_type;

const struct settings *settings_of(const struct catalog *catalog);

int64_t settings_guest_limit(const struct settings *settings, const char *name);

/* NULL if a message may have a file of this size. */
[[nodiscard]] struct error *settings_check_attachment(struct arena *arena, const struct settings *settings, size_t size,
                                                      bool is_from_guest);

/* For a resource that is being compiled. NULL while the settings have faults, which are reported as their own. */
const struct settings *settings_require(struct compilation *compilation);
