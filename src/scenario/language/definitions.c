/* The lines of "patterns:". */
#include "scenario/language/loader.h"

#include <string.h>

static bool starts_definition(const char *line, bool is_library)
{
    size_t length = strcspn(line, " \t=<([{|/");
    return (*line == '$' || (is_library && *line == '@')) && length > 1 &&
           line[length + strspn(line + length, " \t")] == '=';
}

static void define(struct loader *loader, const char *text, struct place place, bool is_library)
{
    struct arena *arena = loader->arena;
    const char *start = text + (*text == '$'), *name = slice_copy(arena, (struct slice){start, strcspn(start, " \t=")});
    struct map *definitions = loader->program->grammar->definitions;
    if (is_library && map_get(definitions, name))
        return;
    json *parameters = json_new_object(arena), *converters = json_get(loader->program->manifest, "converters");
    struct definition *definition = ARENA_NEW(arena, struct definition);
    *definition = (struct definition){outline_split_parameters(arena, strchr(text, '=') + 1, parameters), place};
    if (map_put(definitions, name, definition))
        json_remove(converters, name);
    if (!is_library)
        LIST_PUSH(arena, loader->pattern_names, name);
    JSON_EACH (parameter, parameters) {
        if (text_equal(parameter.key, "converter"))
            json_set(arena, json_add(arena, converters, slice_of(name), loader_new_item(loader, place)), "code",
                     parameter.value);
        else
            findings_advise(&loader->findings, place, "a pattern has no parameter \"%s\", so it does nothing",
                            parameter.key);
    }
}

void loader_read_patterns(struct loader *loader, struct block block, bool is_library)
{
    for (size_t first = 0, end; first < block.count; first = end) {
        const struct line *line = &block.lines[first];
        struct place place = {block.file, line->number};
        /* Inside a converter's function, "$temp = …" is JavaScript. */
        bool has_function = strstr(line->text, "function");
        for (end = first + 1; end < block.count; end++) {
            if (starts_definition(block.lines[end].text, is_library) &&
                !(has_function && block.lines[end].indent > line->indent))
                break;
            has_function |= strstr(block.lines[end].text, "function") != NULL;
        }
        struct block rest = {block.file, line + 1, end - first - 1};
        if (starts_definition(line->text, is_library))
            define(loader, outline_join(loader->arena, line->text, line->number, rest), place, is_library);
        else
            findings_error(&loader->findings, place, "expected \"$Name = pattern\"");
    }
}
