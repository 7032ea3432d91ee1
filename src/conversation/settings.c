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
    const char *stt = json_text(json_pointer(config, "/attachments/stt"));
    const json *service;
    if (stt)
        error_append(&errors,
                     error_under(arena, compilation->peek(compilation, "speech", stt, &service), "/attachments/stt"));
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

struct error *settings_check_attachment(struct arena *arena, const struct settings *settings, size_t size,
                                        bool is_from_guest)
{
    const json *attachments = json_get(settings->config, "attachments");
    long long max_mb = json_get_integer(attachments, "max_megabytes");
    if (is_from_guest && json_is_false(json_get(attachments, "from_guests")))
        return error_new(arena, ERROR_FORBIDDEN, "files are not taken here, by settings.attachments.from_guests");
    if (size > (size_t)max_mb * 1024 * 1024)
        return error_new(arena, ERROR_TOO_LARGE, "the file is larger than %lld MB", max_mb);
    return size ? NULL : error_new(arena, ERROR_INVALID, "the file is empty");
}

const struct settings *settings_require(struct compilation *compilation)
{
    const void *settings;
    return compilation->require(compilation, settings_type.name, SINGLE_RESOURCE, &settings) ? NULL : settings;
}
