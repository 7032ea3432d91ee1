/* Themes, states and their triggers. */
#include "scenario/language/loader.h"

#include <string.h>
#include <strings.h>

static bool is_on(const struct entry *entry, const char *parameter)
{
    const char *value = json_get_text(entry->parameters, parameter);
    return value && !strcasecmp(value, "true");
}

/* Makes it and its ancestors where they are new. NULL where it is nested too deep. */
static struct state *open_state(struct loader *loader, const char *path)
{
    struct state *state = map_get(loader->program->states, path);
    size_t depth = 0;
    for (const char *at = path + 1; *at; at++)
        depth += at[-1] == '/';
    if (state || depth > PROGRAM_MAX_DEPTH)
        return state;
    state = ARENA_NEW(loader->arena, struct state);
    *state = (struct state){path, depth ? open_state(loader, path_resolve(loader->arena, path, "..")) : NULL, depth};
    map_put(loader->program->states, path, state);
    return state;
}

static void read_state(struct loader *loader, const struct state *parent, const struct entry *entry);

/* reactions is NULL for a theme. */
static void read_body(struct loader *loader, const struct state *state, struct block body, json *reactions)
{
    const char *previous = NULL;
    for (struct entry entry; outline_next(&loader->findings, &body, &entry); previous = entry.tag->name) {
        if (text_equal(entry.tag->name, "state"))
            read_state(loader, state, &entry);
        else if (text_equal(entry.tag->name, "patterns"))
            loader_read_patterns(loader, entry.body, false);
        else if (text_equal(entry.tag->name, "init"))
            loader_add_script(loader, entry.value, entry.place);
        else if (!reactions)
            findings_error(&loader->findings, entry.place, "\"%s\" must stand inside a state", entry.tag->name);
        else if (entry.tag->role == TAG_TRIGGER)
            LIST_PUSH(loader->arena, loader->triggers, (struct trigger){entry, state});
        else
            json_push(loader->arena, reactions, loader_read_reaction(loader, state, &entry, previous, 0));
    }
}

static void read_state(struct loader *loader, const struct state *parent, const struct entry *entry)
{
    struct arena *arena = loader->arena;
    const char *name =
        *entry->value ? entry->value : text_format(arena, "(unnamed %zu)", loader->program->states->count);
    struct state *state = open_state(loader, path_resolve(arena, parent->path, name));
    if (!state || state->description) {
        findings_error(&loader->findings, entry->place, "the state \"%s\" %s", name,
                       state ? "is declared twice" : "is nested too deep");
        return;
    }
    state->is_modal = is_on(entry, "modal");
    json *shown = json_new_object(arena);
    state->description = shown;
    LIST_PUSH(arena, loader->program->declared_states, state);
    json_set_text(arena, shown, "path", state->path);
    json_set_boolean(arena, shown, "keepsContext", is_on(entry, "noContext"));
    json_set(arena, shown, "sessionResult", json_get(entry->parameters, "sessionResult"));
    read_body(loader, state, entry->body, json_set_array(arena, shown, "reactions"));
}

void loader_read_theme(struct loader *loader, const struct entry *entry)
{
    struct state *theme = open_state(loader, path_resolve(loader->arena, "/", entry->value));
    if (!theme) {
        findings_error(&loader->findings, entry->place, "this theme is nested too deep");
        return;
    }
    theme->is_modal |= is_on(entry, "modal");
    read_body(loader, theme, entry->body, NULL);
}

static void suggest(void *suggestion, const char *path, [[maybe_unused]] void *state)
{
    suggestion_offer(suggestion, path);
}

static const char *describe_missing(const struct loader *loader, const char *path)
{
    struct suggestion suggestion = {.typed = path};
    map_each(loader->program->states, suggest, &suggestion);
    return text_format(loader->arena, "there is no state %s%s", path,
                       suggestion.best ? text_format(loader->arena, "; did you mean %s?", suggestion.best) : "");
}

static const struct state *named_state(struct loader *loader, const struct trigger *trigger, const char *parameter,
                                       const struct state *otherwise)
{
    const char *written = json_get_text(trigger->entry.parameters, parameter);
    const char *path = written ? path_resolve(loader->arena, trigger->owner->path, written) : otherwise->path;
    const struct state *state = map_get(loader->program->states, path);
    if (!state)
        findings_advise(&loader->findings, trigger->entry.place, "%s", describe_missing(loader, path));
    return state;
}

/* An example phrase is an intent of its own. */
static const char *add_example(struct loader *loader, const char *phrase)
{
    struct program *program = loader->program;
    struct intent intent = {text_format(loader->arena, "e:%zu", program->intents.count),
                            classifier_add(loader->arena, &program->classifier, slice_of(phrase)), 1,
                            .is_example = true};
    LIST_PUSH(loader->arena, program->intents, intent);
    return intent.path;
}

static void link_trigger(struct loader *loader, const struct trigger *trigger)
{
    struct program *program = loader->program;
    const struct entry *entry = &trigger->entry;
    const char *name = entry->tag->name;
    const struct state *owner = trigger->owner;
    bool leads_away = json_get(entry->parameters, "toState") || !owner->parent;
    struct rule rule = {.text = entry->value,
                        .source = named_state(loader, trigger, "fromState", leads_away ? owner : owner->parent),
                        .target = named_state(loader, trigger, "toState", owner),
                        .is_global = text_ends_with(name, "!"),
                        .is_only_for_source = is_on(entry, "onlyThisState")};
    if (*name == 'q') {
        rule.pattern = grammar_compile(program->grammar, rule.text, entry->place);
        rule.key = sieve_key_of(rule.pattern);
    } else if (text_starts_with(name, "event")) {
        rule.kind = RULE_EVENT;
    } else {
        rule.kind = text_starts_with(name, "intentGroup") ? RULE_INTENT_GROUP : RULE_INTENT;
        rule.text = *name == 'e' ? add_example(loader, rule.text) : path_resolve(loader->arena, "/", rule.text);
    }
    if (*name == 'i' && rule.kind == RULE_INTENT && !json_get(json_get(program->manifest, "intents"), rule.text))
        findings_advise(&loader->findings, entry->place, "nlu.json has no intent %s, so this never fires", rule.text);
    if (rule.source && rule.target)
        LIST_PUSH(loader->arena, (rule.pattern ? &program->pattern_rules : &program->named_rules)->list, rule);
}

void loader_link_states(struct loader *loader)
{
    open_state(loader, "/");
    LIST_EACH (trigger, loader->triggers)
        link_trigger(loader, trigger);
    /* JAICP runs such a project, and fails only when the reaction is reached. */
    LIST_EACH (destination, loader->destinations)
        if (!map_get(loader->program->states, destination->path))
            findings_advise(&loader->findings, destination->place, "%s", describe_missing(loader, destination->path));
}
