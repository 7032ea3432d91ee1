#include "scenario/pattern/pattern.h"

/* Stands in the map of compiled definitions while one is being compiled. */
static char in_progress;

struct error *place_errors(struct error *errors, struct place place)
{
    for (struct error *error = errors; error; error = error->next) {
        error->line = error->line ? error->line : place.line;
        error->file = error->file ? error->file : place.file;
    }
    return errors;
}

struct grammar *grammar_new(struct arena *arena, const struct grammar *base)
{
    struct grammar *grammar = ARENA_NEW(arena, struct grammar);
    *grammar = (struct grammar){.arena = arena,
                                .base = base,
                                .definitions = base ? base->definitions : map_new(arena),
                                .dictionaries = base ? base->dictionaries : map_new(arena),
                                .compiled = map_new(arena),
                                .pattern_count = base ? base->pattern_count : 0};
    return grammar;
}

struct pattern *pattern_new(struct grammar *grammar, enum pattern_kind kind)
{
    struct pattern *pattern = ARENA_NEW(grammar->arena, struct pattern);
    *pattern = (struct pattern){.kind = kind, .id = grammar->pattern_count++};
    return pattern;
}

void pattern_add(struct grammar *grammar, struct pattern *whole, const struct pattern *part)
{
    LIST_PUSH(grammar->arena, whole->parts, part);
    if (whole->depth <= part->depth)
        whole->depth = part->depth + 1;
}

const struct pattern *pattern_with_value(struct grammar *grammar, const struct pattern *pattern, const json *value)
{
    struct pattern *sequence = pattern_new(grammar, PATTERN_SEQUENCE), *mapping = pattern_new(grammar, PATTERN_VALUE);
    mapping->value = value;
    pattern_add(grammar, sequence, pattern);
    pattern_add(grammar, sequence, mapping);
    return sequence;
}

const struct pattern *grammar_find(struct grammar *grammar, const char *name)
{
    const struct definition *definition = map_get(grammar->definitions, name);
    if (!definition || definition->built)
        return definition ? definition->built : NULL;
    const void *compiled = grammar->base ? map_get(grammar->base->compiled, name) : NULL;
    compiled = compiled ? compiled : map_get(grammar->compiled, name);
    if (compiled == &in_progress) {
        struct error *error =
            error_new(grammar->arena, ERROR_INVALID, "the pattern $%s refers to itself; use $repeat<…> instead", name);
        error_append(&grammar->errors, place_errors(error, definition->place));
        return pattern_new(grammar, PATTERN_CHOICE);
    }
    if (!compiled) {
        map_put(grammar->compiled, name, &in_progress);
        compiled = grammar_compile(grammar, definition->text, definition->place);
        map_put(grammar->compiled, name, (void *)compiled);
    }
    return compiled;
}
