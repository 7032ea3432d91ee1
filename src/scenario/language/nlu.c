/* nlu.json, or the older caila_import.json: a project's entities and intents. */
#include "base/yaml.h"
#include "scenario/language/loader.h"

#include <string.h>

enum { EXAMPLES_FOR_A_MODEL = 5 };

struct nlu {
    struct loader *loader;
    const char *file;
    struct yaml_lines *lines;
};

[[gnu::format(printf, 2, 3)]] static struct place place_of(const struct nlu *nlu, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *pointer = text_vformat(nlu->loader->arena, format, arguments);
    va_end(arguments);
    return (struct place){nlu->file, nlu->lines ? yaml_line(nlu->lines, pointer) : 1};
}

static const json *record_value(struct arena *arena, const json *record)
{
    const json *value = json_get(record, "value"), *parsed = json_parse_or_null(arena, json_slice(value));
    return json_is_object(parsed) || json_is_array(parsed) ? parsed : json_slice(value).length ? value : NULL;
}

/* Declares it with its synonyms. Its patterns wait, since they may name an entity that comes later. */
static struct pattern *declare_entity(struct loader *loader, const json *entity)
{
    struct arena *arena = loader->arena;
    struct grammar *grammar = loader->program->grammar;
    struct dictionary *dictionary = ARENA_NEW(arena, struct dictionary);
    dictionary->is_exact = json_is_true(json_pointer(entity, "/entity/noMorph"));
    JSON_EACH (record, json_get(entity, "records")) {
        const json *rules = json_get(record.value, "rule"), *value = record_value(arena, record.value);
        JSON_EACH (synonym, text_equal(json_get_text(record.value, "type"), "pattern") ? NULL : rules)
            dictionary_add(arena, dictionary, json_slice(synonym.value), value ? value : json_at(rules, 0));
    }
    dictionary_finish(dictionary);
    struct pattern *choice = pattern_new(grammar, PATTERN_CHOICE), *synonyms = pattern_new(grammar, PATTERN_DICTIONARY);
    synonyms->dictionary = dictionary;
    pattern_add(grammar, choice, synonyms);
    return choice;
}

static bool reaches(const struct pattern *pattern, const struct pattern *target, struct map *seen, struct arena *arena)
{
    if (pattern->kind == PATTERN_CAPTURE && map_put(seen, pattern->name, arena))
        return false;
    LIST_EACH (part, pattern->parts)
        if (*part == target || reaches(*part, target, seen, arena))
            return true;
    return false;
}

static void add_entity_patterns(const struct nlu *nlu, size_t index, const json *entity, struct pattern *choice)
{
    struct arena *arena = nlu->loader->arena;
    struct grammar *grammar = nlu->loader->program->grammar;
    JSON_EACH (record, json_get(entity, "records")) {
        if (!text_equal(json_get_text(record.value, "type"), "pattern"))
            continue;
        struct place place = place_of(nlu, "/entities/%zu/records/%zu", index, record.index);
        const json *value = record_value(arena, record.value);
        JSON_EACH (rule, json_get(record.value, "rule")) {
            const struct pattern *pattern = grammar_compile(grammar, json_to_text(arena, rule.value).data, place);
            if (reaches(pattern, choice, map_new(arena), arena))
                findings_error(&nlu->loader->findings, place, "this entity refers to itself");
            else
                pattern_add(grammar, choice, value ? pattern_with_value(grammar, pattern, value) : pattern);
        }
    }
}

static void read_entities(const struct nlu *nlu, const json *entities)
{
    struct arena *arena = nlu->loader->arena;
    struct program *program = nlu->loader->program;
    struct pattern **choices = ARENA_ARRAY(arena, struct pattern *, json_count(entities));
    JSON_EACH (entity, entities) {
        const json *name = json_pointer(entity.value, "/entity/name");
        if (!json_is_string(name) || json_is_false(json_pointer(entity.value, "/entity/enabled")))
            continue;
        struct definition *definition = ARENA_NEW(arena, struct definition);
        definition->built = choices[entity.index] = declare_entity(nlu->loader, entity.value);
        map_put(program->grammar->definitions, text_format(arena, "@%s", json_text(name)), definition);
        json_push(arena, json_get(program->manifest, "entities"), name);
    }
    JSON_EACH (entity, entities)
        if (choices[entity.index])
            add_entity_patterns(nlu, entity.index, entity.value, choices[entity.index]);
}

/* In a phrase such as "хочу @pizza" the entity must be recognised, which only a pattern can do. NULL for other phrases.
 */
static const char *phrase_as_pattern(const struct loader *loader, const char *phrase)
{
    struct arena *arena = loader->arena;
    struct buffer pattern = {.arena = arena};
    bool has_entity = false;
    char *rest = text_copy(arena, phrase);
    for (const char *word; (word = strtok_r(rest, " ,!?:()[]{}|/\\*$~#", &rest));) {
        bool is_entity = map_get(loader->program->grammar->definitions, word) && *word == '@';
        buffer_format(&pattern, "%s%s * ", is_entity ? "" : "~", word);
        has_entity |= is_entity;
    }
    return has_entity ? text_format(arena, "* %s", pattern.data) : NULL;
}

static void read_intent(const struct nlu *nlu, size_t index, const json *written)
{
    struct arena *arena = nlu->loader->arena;
    struct program *program = nlu->loader->program;
    struct place place = place_of(nlu, "/intents/%zu", index);
    struct intent intent = {path_resolve(arena, "/", json_to_text(arena, json_get(written, "path")).data),
                            program->classifier.phrase_count};
    json *shown = json_set_object(arena, json_get(program->manifest, "intents"), intent.path);
    json_set_text(arena, shown, "path", intent.path);
    json_set(arena, shown, "answer", json_get(written, "answer"));
    json_set(arena, shown, "slots", json_get(written, "slots"));
    json *examples = json_set_array(arena, shown, "examples");
    JSON_EACH (phrase, json_get(written, "phrases")) {
        classifier_add(arena, &program->classifier, json_slice(json_get(phrase.value, "text")));
        LIST_PUSH(arena, intent.phrases, slice_copy(arena, json_slice(json_get(phrase.value, "text"))));
        const char *as_pattern = phrase_as_pattern(nlu->loader, json_slice(json_get(phrase.value, "text")).data);
        if (as_pattern)
            LIST_PUSH(arena, intent.patterns, grammar_compile(program->grammar, as_pattern, place));
        if (intent.phrase_count++ < EXAMPLES_FOR_A_MODEL)
            json_push(arena, examples, json_get(phrase.value, "text"));
    }
    JSON_EACH (pattern, json_get(written, "patterns"))
        LIST_PUSH(arena, intent.patterns,
                  grammar_compile(program->grammar, json_to_text(arena, pattern.value).data, place));
    JSON_EACH (slot, json_get(written, "slots"))
        grammar_compile(program->grammar,
                        text_format(arena, "@%s", json_to_text(arena, json_get(slot.value, "entity")).data), place);
    LIST_PUSH(arena, program->intents, intent);
}

void loader_read_nlu(struct loader *loader)
{
    struct arena *arena = loader->arena;
    struct nlu nlu = {loader, "nlu.json"};
    struct slice text;
    json *root = NULL, *same;
    struct error *error = sources_read_text(loader->sources, arena, nlu.file, &text);
    if (error && error->code == ERROR_NOT_FOUND)
        error = sources_read_text(loader->sources, arena, nlu.file = "caila_import.json", &text);
    if (error && error->code == ERROR_NOT_FOUND)
        return;
    if (error || (error = json_parse(arena, text, JSON_LENIENT, &root))) {
        error_append(&loader->findings.errors, place_errors(error, (struct place){nlu.file, 1}));
        return;
    }
    /* Only the YAML reader knows lines. */
    if (yaml_parse(arena, text, &same, &nlu.lines))
        nlu.lines = NULL;
    json_set(arena, loader->program->manifest, "timezone", json_pointer(root, "/settings/timezone"));
    JSON_EACH (name, json_get(root, "enabledSystemEntities"))
        if (map_get(loader->program->grammar->definitions,
                    text_format(arena, "@%s", json_to_text(arena, name.value).data)))
            json_push(arena, json_get(loader->program->manifest, "entities"), name.value);
    read_entities(&nlu, json_get(root, "entities"));
    JSON_EACH (intent, json_get(root, "intents"))
        if (!json_is_false(json_get(intent.value, "enabled")))
            read_intent(&nlu, intent.index, intent.value);
}
