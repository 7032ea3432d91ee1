#include "conversation/settings.h"

#include "base/embed.h"

EMBED(settings_schema, "conversation/settings.yaml");

static struct error *settings_compile(struct compilation *compilation, const json *config, const void **out)
{
    struct arena *arena = compilation->arena;
    struct settings *settings = ARENA_NEW(arena, struct settings);
    *settings = (struct settings){.config = config,
                                  .timezone = json_get_text(config, "timezone"),
                                  .phone_region = json_get_text(config, "phone_region"),
                                  .idle_timeout_ms = config_duration_ms(config, "idle_timeout"),
                                  .token_lifetime_ms = config_duration_ms(config, "token_lifetime")};
    struct error *errors = networks_read(arena, config, "allowed_networks", &settings->allowed_networks);
    error_append(&errors, networks_read(arena, config, "trusted_proxies", &settings->trusted_proxies));
    error_append(&errors, error_at(arena, hours_compile(arena, json_get(config, "hours"), &settings->hours), "hours"));
    *out = settings;
    return errors;
}

const struct resource_type settings_type = {
    .name = "settings",
    .singular = "settings",
    .is_single = true,
    .schema = settings_schema,
    .compile = settings_compile,
};

const struct settings *settings_of(const struct catalog *catalog)
{
    return catalog->find(catalog, settings_type.name, SINGLE_RESOURCE);
}

int64_t settings_guest_limit(const struct settings *settings, const char *name)
{
    return json_get_integer(json_get(settings->config, "guest_limits"), name);
}

const struct settings *settings_require(struct compilation *compilation)
{
    const void *settings;
    return compilation->require(compilation, settings_type.name, SINGLE_RESOURCE, &settings) ? NULL : settings;
}
