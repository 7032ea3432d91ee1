/* JAICP's dictionaries: rows of id;synonym,synonym;value. The value is not quoted, and may hold semicolons. */
#include "scenario/language/loader.h"

#include <string.h>

/* A spreadsheet saves {"a": 1} as "{""a"": 1}". */
static char *unquote(struct arena *arena, const char *field)
{
    struct slice text = slice_trim(slice_of(field));
    if (text.length < 2 || text.data[0] != '"' || text.data[text.length - 1] != '"')
        return slice_copy(arena, text);
    struct buffer plain = {.arena = arena};
    for (size_t i = 1; i + 1 < text.length; i += text.data[i] == '"' && text.data[i + 1] == '"' ? 2 : 1)
        buffer_add_byte(&plain, text.data[i]);
    return slice_copy(arena, slice_trim(buffer_slice(&plain)));
}

json *loader_read_csv(struct loader *loader, const char *file, struct slice text, const char *name)
{
    struct arena *arena = loader->arena;
    struct dictionary *dictionary = ARENA_NEW(arena, struct dictionary);
    json *rows = json_new_array(arena);
    struct block block = outline_split(arena, file, text);
    for (const struct line *line = block.lines; line && line < block.lines + block.count; line++) {
        char *rest = text_copy(arena, line->text);
        const char *id = unquote(arena, strsep(&rest, ";"));
        if (!rest) {
            findings_error(&loader->findings, (struct place){file, line->number},
                           "expected \"id;synonym,synonym;value\", with semicolons between the columns");
            break;
        }
        char *synonyms = unquote(arena, strsep(&rest, ";"));
        /* A spreadsheet pads its rows with empty columns, and a row with no synonym is a title or a gap. */
        for (size_t end = rest ? strlen(rest) : 0; end && rest[end - 1] == ';'; end--)
            rest[end - 1] = '\0';
        if (!*synonyms && (!rest || !*rest))
            continue;
        json *row = json_push(arena, rows, json_new_object(arena));
        const json *value = json_set_text(arena, row, "id", id);
        json_set_text(arena, row, "value", unquote(arena, rest));
        json_set_integer(arena, row, "line", line->number);
        json *names = json_set_array(arena, row, "alternameNames");
        for (const char *written; (written = strsep(&synonyms, ","));) {
            const json *synonym = json_push(arena, names, json_new_text(arena, unquote(arena, written)));
            if (name)
                dictionary_add(arena, dictionary, json_slice(synonym), value);
        }
    }
    dictionary_finish(dictionary);
    if (name)
        map_put(loader->program->grammar->dictionaries, name, dictionary);
    return rows;
}
