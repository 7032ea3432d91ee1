/* A channel as the project describes it: a bot in a messenger, or a helpdesk in which operators work. */
#pragma once
#include "base/resource.h"
#include "net/url.h"

struct channel {
    const char *name;
    const struct channel_kind *kind;
    const json *config;
    const char *agent, *token, *proxy, *ca_file;
    struct url base_url;
    const char *webhook_secret; /* made from the token, so that every node has the same one */
    const struct redactor *redactor;
    bool is_active;
};

extern const struct resource_type channel_type;

/* These give NULL where there is none. An inactive channel is none. */
const struct channel *channel_find(const struct catalog *catalog, const char *name);
const struct channel_kind *channel_kind_find(const char *name);
