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

struct error *responder_find(struct turn *turn, const char *name, const struct responder **out)
{
    const struct responder *responder = *out = turn->catalog->find(turn->catalog, "agents", name);
    if (!responder)
        return error_new(turn->arena, ERROR_NOT_FOUND, "there is no agent \"%s\"", name);
    if (responder->groups && !share_a_group(responder->groups, json_get(turn->state, "groups")))
        return error_new(turn->arena, ERROR_FORBIDDEN, "the agent \"%s\" is not open to this user's groups", name);
    if (!responder->is_active)
        return error_new(turn->arena, ERROR_AGENT_INACTIVE, "the agent \"%s\" is not active", name);
    return NULL;
}
