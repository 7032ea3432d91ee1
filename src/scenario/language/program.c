/* chatbot.yaml, and the files that it requires in turn. */
#include "base/embed.h"
#include "base/yaml.h"
#include "scenario/language/loader.h"

#include <string.h>
#include <strings.h>

EMBED(library_entities, "scenario/library/entities.sc");
EMBED(library_common, "scenario/library/common.sc");
EMBED(library_cities, "scenario/library/cities.csv");
EMBED(library_first_names, "scenario/library/first-names.txt");

#define LIBRARY "sys.zb-common"

static void read_scenario(struct loader *loader, const char *file, struct slice text);

struct error *sources_read_text(const struct sources *sources, struct arena *arena, const char *name, struct slice *out)
{
    struct slice bytes;
    struct error *error = sources->read(sources, arena, name, &bytes);
    if (error)
        return error;
    if (text_starts_with(bytes.data, "\xFF\xFE") || text_starts_with(bytes.data, "\xFE\xFF"))
        text_decode(arena, bytes, "UTF-16", &bytes);
    if (!text_is_utf8(bytes) || memchr(bytes.data, '\0', bytes.length))
        return place_errors(error_new(arena, ERROR_INVALID, "the file is not UTF-8 text; save it in that encoding"),
                            (struct place){name, 1});
    char *text = arena_reserve(arena, bytes.length + 1);
    size_t length = 0;
    bytes = slice_without_bom(bytes);
    for (size_t i = 0; i < bytes.length; i++)
        if (bytes.data[i] != '\r' || bytes.data[i + 1] != '\n')
            text[length++] = bytes.data[i] == '\r' ? '\n' : bytes.data[i];
    text[length] = '\0';
    *out = (struct slice){text, length};
    return NULL;
}

json *loader_new_item(struct loader *loader, struct place place)
{
    json *item = json_new_object(loader->arena);
    json_set_text(loader->arena, item, "file", place.file);
    json_set_integer(loader->arena, item, "line", place.line);
    return item;
}

static json *add_unit(struct loader *loader, const char *type, struct place place)
{
    json *unit = json_push(loader->arena, json_get(loader->program->manifest, "units"), loader_new_item(loader, place));
    json_set_text(loader->arena, unit, "type", type);
    return unit;
}

void loader_add_script(struct loader *loader, const char *code, struct place place)
{
    json_set_text(loader->arena, add_unit(loader, "script", place), "code", code);
}

static void add_variable(struct loader *loader, const char *type, const char *file, const char *name, const json *value)
{
    json *unit = name ? add_unit(loader, type, (struct place){file, 1}) : NULL;
    if (unit) {
        json_set_text(loader->arena, unit, "name", name);
        json_set(loader->arena, unit, "value", value);
    }
}

static void add_dictionary(struct loader *loader, const char *file, struct slice text, const json *parameters)
{
    add_variable(loader, "dictionary", file, json_get_text(parameters, "var"),
                 loader_read_csv(loader, file, text, parameters));
}

static void read_library_patterns(struct loader *loader, const char *text)
{
    loader_read_patterns(loader, outline_split(loader->arena, LIBRARY, slice_of(text)), true);
}

static struct slice first_names_as_csv(struct arena *arena)
{
    struct buffer csv = {.arena = arena};
    char *rest = text_copy(arena, library_first_names);
    for (const char *name; (name = strtok_r(rest, " \n", &rest));)
        buffer_format(&csv, "%zu;%s;{\"name\": capitalize(\"%s\")}\n", csv.length, name, name);
    return buffer_slice(&csv);
}

/* The parameters of a dictionary that a module brings by itself. */
static const json *named(struct arena *arena, const char *name)
{
    json *parameters = json_new_object(arena);
    json_set_text(arena, parameters, "name", name);
    json_set_text(arena, parameters, "var", text_format(arena, "$%s", name));
    return parameters;
}

static bool is_common_part(struct arena *arena, const char *path)
{
    return strcasestr(" common.js patterns.sc patternsEn.sc slotfilling/slotFilling.sc text/text.sc number/number.sc "
                      "floatNumber/floatNumber.sc dateTime/dateTime.sc dateTime/dateTimeEn.sc dateTime/moment.min.js "
                      "phoneNumber/phoneNumber.sc currency/currency.sc language/language.sc language/languageEn.sc ",
                      text_format(arena, " %s ", path));
}

/* Our version of the library is small enough to come whole, whichever part is asked for. */
static void require_module(struct loader *loader, const struct entry *entry, const char *module)
{
    struct arena *arena = loader->arena;
    bool is_ours = text_equal(module, LIBRARY);
    if (is_ours && !map_put(loader->loaded_files, LIBRARY, loader)) {
        read_library_patterns(loader, library_common);
        add_unit(loader, "library", entry->place);
        add_dictionary(loader, LIBRARY, slice_of(library_cities), named(arena, "zbCities"));
    }
    if (is_ours && text_equal(entry->value, "city/city.sc"))
        add_dictionary(loader, LIBRARY, slice_of(library_cities), named(arena, "Cities"));
    else if (is_ours && (text_equal(entry->value, "name/name.sc") || text_equal(entry->value, "namesRu/namesRu.sc")))
        add_dictionary(loader, LIBRARY, first_names_as_csv(arena), named(arena, "Names"));
    else if (is_ours && text_ends_with(entry->value, "cities-ru.csv"))
        add_dictionary(loader, LIBRARY, slice_of(library_cities), entry->parameters);
    else if (is_ours && text_ends_with(entry->value, "names-ru.csv"))
        add_dictionary(loader, LIBRARY, first_names_as_csv(arena), entry->parameters);
    else if (!is_ours || !is_common_part(arena, entry->value))
        findings_advise(&loader->findings, entry->place,
                        "%s of the module %s is not supported, so what it defines is missing", entry->value, module);
}

static void read_required(struct loader *loader, const struct entry *entry, const char *file, struct slice text)
{
    struct arena *arena = loader->arena;
    const char *name = json_get_text(entry->parameters, "name"), *variable = json_get_text(entry->parameters, "var");
    const char *extension = strrchr(file, '.') ? strrchr(file, '.') : "";
    bool is_data = !strcasecmp(extension, ".yaml") || !strcasecmp(extension, ".yml") || !strcasecmp(extension, ".json");
    json *value = NULL;
    if (text_equal(json_get_text(entry->parameters, "type"), "scriptEs6")) {
        json *unit = add_unit(loader, "module", entry->place);
        json_set_text(arena, unit, "path", file);
        json_set_text(arena, unit, "code", text.data);
        json_set_text(arena, unit, "name", name);
    } else if (!strcasecmp(extension, ".sc")) {
        read_scenario(loader, file, text);
    } else if (!strcasecmp(extension, ".js")) {
        loader_add_script(loader, text.data, (struct place){file, 1});
    } else if (!strcasecmp(extension, ".csv")) {
        add_dictionary(loader, file, text, entry->parameters);
    } else if (is_data) {
        error_append(&loader->findings.errors,
                     place_errors(yaml_parse(arena, text, &value, NULL), (struct place){file, 1}));
        add_variable(loader, "value", file, variable ? variable : name, value);
    } else {
        findings_error(&loader->findings, entry->place,
                       "%s cannot be required: only .sc, .js, .csv, .yaml and .json can", file);
    }
}

/* Looks beside the requiring file, then in src/. */
static void require(struct loader *loader, const struct entry *entry)
{
    struct arena *arena = loader->arena;
    const char *module = json_get_text(entry->parameters, "module"),
               *injected = json_get_text(entry->parameters, "injector");
    if (injected)
        json_set_text(arena, add_unit(loader, "injector", entry->place), "code", injected);
    if (module) {
        require_module(loader, entry, module);
        return;
    }
    const char *file = path_resolve(arena, path_resolve(arena, entry->place.file, ".."), entry->value) + 1;
    struct slice text = {0};
    struct error *error = sources_read_text(loader->sources, arena, file, &text);
    if (error && error->code == ERROR_NOT_FOUND) {
        file = path_resolve(arena, "/src", entry->value + (*entry->value == '/')) + 1;
        error = sources_read_text(loader->sources, arena, file, &text);
    }
    const char *use = text_format(arena, "%s %s", file,
                                  json_get(entry->parameters, "name") || json_get(entry->parameters, "var")
                                      ? json_print(arena, entry->parameters).data
                                      : "");
    if (error)
        error_append(&loader->findings.errors, place_errors(error, entry->place));
    else if (loader->require_depth > PROGRAM_MAX_DEPTH)
        findings_error(&loader->findings, entry->place, "files require one another more than %d deep",
                       PROGRAM_MAX_DEPTH);
    else if (!map_put(loader->loaded_files, use, loader))
        read_required(loader, entry, file, text);
}

static void read_scenario(struct loader *loader, const char *file, struct slice text)
{
    struct block block = outline_split(loader->arena, file, text);
    loader->require_depth++;
    for (struct entry entry; outline_next(&loader->findings, &block, &entry);) {
        const char *name = entry.tag->name;
        if (text_equal(name, "require"))
            require(loader, &entry);
        else if (text_equal(name, "patterns"))
            loader_read_patterns(loader, entry.body, false);
        else if (text_equal(name, "init"))
            loader_add_script(loader, entry.value, entry.place);
        else if (text_equal(name, "theme"))
            loader_read_theme(loader, &entry);
        else
            findings_error(&loader->findings, entry.place, "\"%s\" must stand inside a theme; check its indentation",
                           name);
    }
    loader->require_depth--;
}

static struct error *read_config(struct loader *loader)
{
    struct arena *arena = loader->arena;
    struct place place = {"chatbot.yaml", 1};
    struct slice text = {0};
    json *config = NULL;
    struct yaml_lines *lines;
    struct error *error = sources_read_text(loader->sources, arena, place.file, &text);
    if (error || (error = yaml_parse(arena, text, &config, &lines)))
        return error->code == ERROR_NOT_FOUND ? error : place_errors(error, place);
    const json *written = json_get(config, "entryPoint"), *entry_points = written;
    if (json_is_string(written))
        json_push(arena, (json *)(entry_points = json_new_array(arena)), written);
    if (!json_is_string(json_at(entry_points, 0)))
        return place_errors(error_new(arena, ERROR_INVALID, "\"entryPoint\" must name a file in src/, such as main.sc"),
                            place);
    loader->program->config = json_set(arena, loader->program->manifest, "config", config);
    place.line = yaml_line(lines, "/entryPoint");
    JSON_EACH (entry_point, entry_points)
        require(loader, &(struct entry){.place = place, .value = json_to_text(arena, entry_point.value).data});
    return NULL;
}

struct error *program_load(struct arena *arena, const struct sources *sources, struct program **out,
                           struct error **advice)
{
    struct program *program = *out = ARENA_NEW(arena, struct program);
    *program = (struct program){.arena = arena,
                                .grammar = grammar_new(arena, NULL),
                                .states = map_new(arena),
                                .manifest = json_new_object(arena)};
    json_set_array(arena, program->manifest, "units");
    json_set_array(arena, program->manifest, "entities");
    json_set_object(arena, program->manifest, "converters");
    json_set_object(arena, program->manifest, "intents");
    struct loader loader = {arena, program, sources, {arena}, map_new(arena)};
    struct error *errors = morphology_load(arena);
    if (errors)
        return errors;
    read_library_patterns(&loader, library_entities);
    if ((errors = read_config(&loader)))
        return errors;
    loader_read_nlu(&loader);
    loader_link_states(&loader);
    LIST_EACH (name, loader.pattern_names)
        grammar_find(program->grammar, *name);
    classifier_finish(&program->classifier);
    json_set_integer(arena, program->manifest, "intentCount", program->intents.count);
    error_append(advice, loader.findings.advice);
    error_append(advice, program->grammar->advice);
    error_append(&loader.findings.errors, program->grammar->errors);
    return loader.findings.errors;
}
