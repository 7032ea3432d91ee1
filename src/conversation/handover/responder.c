#include "conversation/handover/responder.h"

#include "conversation/handover/operator.h"
#include "conversation/turn_inner.h"

struct error *responder_compile(struct compilation *compilation, const json *config,
                                const struct responder_class *class, struct responder *out)
{
    const json *visibility = json_get(config, "visibility");
    *out = (struct responder){.class = class,
                              .name = compilation->name,
                              .is_active = json_is_true(json_get(config, "active")),
                              .is_public = text_equal(json_text(visibility), "public"),
                              .groups = json_get(visibility, "groups")};
    struct arena *arena = compilation->arena;
    struct error *errors =
        error_at(arena, voice_settings_compile(compilation, json_get(config, "voice"), &out->voice), "voice");
    out->language = json_get_text(config, "language");
    if (!out->language && out->voice)
        out->language = out->voice->language;
    if (!out->is_public && !out->groups && !text_equal(json_text(visibility), "private"))
        error_append(&errors,
                     error_at(arena, error_new(arena, ERROR_INVALID, "must be private, public or {groups: [...]}"),
                              "visibility"));
    return errors;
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

const struct responder *responder_in(const struct catalog *catalog, const char *name)
{
    const struct responder *agent = catalog->find(catalog, types[0], name);
    return agent ? agent : catalog->find(catalog, types[1], name);
}

struct error *responder_look_up(struct arena *arena, const struct catalog *catalog, const char *name,
                                const json *groups, const struct responder **out)
{
    const struct responder *responder = *out = responder_in(catalog, name);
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
    return responder_look_up(turn->arena, turn->catalog, name, state_get(turn->state, STATE_GROUPS), out);
}

void responder_prompt(struct turn *turn, const struct cue *cue)
{
    const struct responder *responder;
    if (operator_is_talking(turn)) {
        turn_finish(turn, NULL);
        return;
    }
    turn_accept(turn);
    struct error *error = responder_find(turn, turn->row.agent, &responder);
    if (error)
        turn_finish(turn, error);
    else
        responder->class->respond(turn, responder, cue);
}
