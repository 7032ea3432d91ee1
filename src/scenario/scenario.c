/* From a scenario's configuration to a struct scenario. scenario_turn.c runs it. */
#include "scenario/scenario.h"

#include "base/embed.h"
#include "base/file.h"

#include <string.h>

EMBED(scenario_schema, "scenario/scenario.yaml");

struct stored_sources {
    struct sources sources;
    struct compilation *compilation;
    const char *prefix;
};

static struct error *find_file(const struct stored_sources *stored, const char *name, const struct project_file **out)
{
    struct compilation *compilation = stored->compilation;
    const char *full_name = text_format(compilation->arena, "%s%s", stored->prefix, name);
    return compilation->require(compilation, "files", full_name, (const void **)out)
               ? error_new(compilation->arena, ERROR_NOT_FOUND, "there is no file %s", full_name)
               : NULL;
}

static struct error *read_stored(const struct sources *sources, struct arena *arena, const char *name,
                                 struct slice *out)
{
    const struct project_file *file;
    struct error *error = find_file(CONTAINER_OF(sources, const struct stored_sources, sources), name, &file);
    return error ? error : file_read(arena, file->path, PROGRAM_MAX_FILE_BYTES, out);
}

/* Names each file as its reader would open it: where it lies, or else as the admin API knows it. */
static struct error *locate(const struct stored_sources *stored, struct error *errors)
{
    for (struct error *error = errors; error; error = error->next) {
        const struct project_file *file;
        if (error->file && !find_file(stored, error->file, &file))
            error->file = text_ends_with(file->path, error->file) ? file->path : file->name;
    }
    return error_at(stored->compilation->arena, errors, "path");
}

const char *scenario_target(const struct scenario *scenario, const char *id)
{
    return json_get_text(scenario->aliases, id) ? json_get_text(scenario->aliases, id) : id;
}

static struct error *advise_on_targets(struct compilation *compilation, const struct scenario *scenario)
{
    struct error *advice = NULL;
    const json *config;
    JSON_EACH (target, json_get(scenario->project.facts, "switchTargets")) {
        const char *id = json_slice(json_get(target.value, "name")).data;
        if (responder_peek(compilation, scenario_target(scenario, id), &config))
            error_append(
                &advice,
                place_errors(
                    error_new(compilation->arena, ERROR_INVALID,
                              "switchTo names \"%s\", which is no agent or scenario; add it to aliases", id),
                    (struct place){json_get_text(target.value, "file"), json_get_integer(target.value, "line")}));
    }
    return advice;
}

const char *scenario_prefix(struct arena *arena, const char *path)
{
    const char *folder = path_resolve(arena, "/", path) + 1;
    return *folder ? text_format(arena, "%s/", folder) : "";
}

static struct error *load(struct compilation *compilation, const json *config, struct scenario *scenario)
{
    struct arena *arena = compilation->arena;
    scenario->prefix = scenario_prefix(arena, json_get_text(config, "path"));
    const struct stored_sources stored = {{read_stored}, compilation, scenario->prefix};
    json *settings = json_new_object(arena);
    json_set(arena, settings, "env", json_get(config, "env"));
    json_set(arena, settings, "secrets", json_get(config, "secrets"));
    json_set_boolean(arena, settings, "hasModel", json_get(config, "model"));
    struct error *advice = NULL, *errors = loading_check(arena, &stored.sources, settings, &scenario->project, &advice);
    if (!errors) {
        scenario->runner = runner_new(arena, &scenario->project);
        error_append(&advice, advise_on_targets(compilation, scenario));
    }
    error_append(&compilation->advice, locate(&stored, advice));
    return locate(&stored, errors);
}

static struct error *compile_references(struct compilation *compilation, const json *config, struct scenario *scenario)
{
    struct arena *arena = compilation->arena;
    struct error *errors =
        error_at(arena, tool_list_compile(compilation, json_get(config, "tools"), &scenario->tools), "tools");
    const json *other;
    JSON_EACH (alias, scenario->aliases)
        error_append(&errors,
                     error_at(arena,
                              error_at(arena, responder_peek(compilation, json_text(alias.value), &other), alias.key),
                              "aliases"));
    if (json_get(config, "model"))
        error_append(
            &errors,
            error_at(arena, model_require(compilation, json_get_text(config, "model"), &scenario->model), "model"));
    if (!compilation->peek(compilation, "agents", compilation->name, &other))
        error_append(&errors, error_new(arena, ERROR_INVALID, "an agent has the same name; rename one of them"));
    return errors;
}

static struct error *scenario_compile(struct compilation *compilation, const json *config, const void **out)
{
    struct scenario *scenario = ARENA_NEW(compilation->arena, struct scenario);
    *scenario = (struct scenario){.aliases = json_get(config, "aliases"), .redactor = compilation->redactor};
    struct error *errors = responder_compile(compilation, config, &scenario_class, &scenario->responder);
    error_append(&errors, compile_references(compilation, config, scenario));
    error_append(&errors, load(compilation, config, scenario));
    *out = scenario;
    return errors;
}

const struct resource_type scenario_type = {
    .name = "scenarios",
    .singular = "scenario",
    .schema = scenario_schema,
    .shared_schema = voice_settings_schema,
    .compile = scenario_compile,
};
