/* The project's settings. Every snapshot has them, if only as defaults. */
#pragma once
#include "base/resource.h"
#include "net/gate.h"

struct settings {
    const json *config;
    const char *timezone;
    struct networks allowed_networks, trusted_proxies;
    int64_t token_lifetime_ms;
};

extern const struct resource_type settings_type;

const struct settings *settings_of(const struct catalog *catalog);
