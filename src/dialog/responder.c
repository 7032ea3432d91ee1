#include "dialog/responder.h"

struct error *responder_compile(struct compilation *compilation, const json *config,
                                const struct responder_class *class, struct responder *out)
{
    const json *visibility = json_get(config, "visibility");
    *out = (struct responder){.class = class,
                              .name = compilation->name,
                              .is_active = json_is_true(json_get(config, "active")),
                              .is_public = text_equal(json_text(visibility), "public"),
                              .groups = json_get(visibility, "groups")};
    if (out->is_public || out->groups || text_equal(json_text(visibility), "private"))
        return NULL;
    return error_at(compilation->arena,
                    error_new(compilation->arena, ERROR_INVALID, "must be private, public or {groups: [...]}"),
                    "visibility");
}

static bool share_a_group(const json *allowed, const json *groups)
{
    JSON_EACH (group, groups)
        if (json_has_text(allowed, json_text(group.value)))
            return true;
    return false;
}

static const char *const types[] = {"agents", "scenarios"};

struct error *responder_peek(struct compilation *compilation, const char *name, const json **out)
{
    struct error *no_agent = compilation->peek(compilation, types[0], name, out);
    return no_agent && compilation->peek(compilation, types[1], name, out) ? no_agent : NULL;
}

struct error *responder_look_up(struct arena *arena, const struct catalog *catalog, const char *name,
                                const json *groups, const struct responder **out)
{
    const struct responder *responder = NULL;
    for (size_t i = 0; !responder && i < COUNT_OF(types); i++)
        responder = *out = catalog->find(catalog, types[i], name);
    if (!responder)
        return error_new(arena, ERROR_NOT_FOUND, "there is no agent \"%s\"", name);
    if (responder->groups && !share_a_group(responder->groups, groups))
        return error_new(arena, ERROR_FORBIDDEN, "the agent \"%s\" is not open to this user's groups", name);
    if (!responder->is_active)
        return error_new(arena, ERROR_AGENT_INACTIVE, "the agent \"%s\" is not active", name);
    return NULL;
}

struct error *responder_find(struct turn *turn, const char *name, const struct responder **out)
{
    return responder_look_up(turn->arena, turn->catalog, name, json_get(turn->state, "groups"), out);
}
