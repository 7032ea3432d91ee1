/* JAICP's dictionaries: rows of id;synonym,synonym;value. A value needs no quotes, though it may hold semicolons. */
#include "scenario/language/loader.h"

#include <string.h>

enum { ID, SYNONYMS, VALUE, COLUMN_COUNT };

struct row {
    struct place place;
    const char *cells[COLUMN_COUNT]; /* NULL past the last */
};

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

/* Separators and line breaks do not count in a cell that is quoted whole. */
static const char *cell_end(const char *cell, const char *separators)
{
    const char *quote = *cell == '"' ? strchr(cell + 1, '"') : NULL;
    while (quote && quote[1] == '"')
        quote = strchr(quote + 2, '"');
    const char *start = quote && strchr(";\n", quote[1]) ? quote : cell;
    return start + strcspn(start, separators);
}

/* Moves *rest to the end of the row. */
static void read_cells(struct arena *arena, const char **rest, struct row *row)
{
    for (size_t column = 0; column < COLUMN_COUNT && (!column || **rest == ';'); column++) {
        const char *start = *rest + (column > 0);
        *rest = cell_end(start, column == VALUE ? "\n" : ";\n");
        struct slice cell = slice_trim((struct slice){start, *rest - start});
        /* A spreadsheet pads its rows with empty columns. */
        while (cell.length && cell.data[cell.length - 1] == ';')
            cell.length--;
        row->cells[column] = unquote(arena, slice_copy(arena, cell));
    }
}

static json *describe_row(struct arena *arena, const struct row *row)
{
    json *described = json_new_object(arena), *names = json_set_array(arena, described, "alternameNames");
    json_set_text(arena, described, "id", row->cells[ID]);
    json_set_text(arena, described, "value", row->cells[VALUE] ? row->cells[VALUE] : "");
    json_set_integer(arena, described, "line", row->place.line);
    char *synonyms = text_copy(arena, row->cells[SYNONYMS]);
    for (const char *written; (written = strsep(&synonyms, ",\n"));)
        if (slice_trim(slice_of(written)).length)
            json_push(arena, names, json_new_text(arena, unquote(arena, written)));
    return described;
}

static void check_id(struct loader *loader, struct map *by_id, struct place place, json *row)
{
    const json *earlier = map_put(by_id, json_get_text(row, "id"), row);
    if (earlier && !json_equal(json_get(earlier, "value"), json_get(row, "value")))
        findings_advise(
            &loader->findings, place,
            "line %lld has the same id and another value, and a script that looks the id up gets only the last; "
            "give each row its own",
            (long long)json_get_integer(earlier, "line"));
}

static const char *skip_comment(struct loader *loader, struct place place, const char *comment)
{
    /* Such as "#1" or a spreadsheet's "#N/A". */
    if (comment[strcspn(comment, " ;\n")] == ';')
        findings_advise(&loader->findings, place, "a row whose id begins with # is a comment, and is left out");
    return comment + strcspn(comment, "\n");
}

/* A match gives the key by which its row is looked up, so a row whose id leads to another value needs a key of its own.
 */
static void separate_hidden_rows(struct arena *arena, const struct map *last_by_id, const json *rows)
{
    JSON_EACH (row, rows) {
        const char *id = json_get_text(row.value, "id");
        if (!json_equal(json_get(map_get(last_by_id, id), "value"), json_get(row.value, "value")))
            json_set_text(arena, row.value, "key",
                          text_format(arena, "%s (line %lld)", id, (long long)json_get_integer(row.value, "line")));
    }
}

static json *read_rows(struct loader *loader, const char *file, const char *rest, bool is_looked_up)
{
    struct arena *arena = loader->arena;
    struct map *by_id = map_new(arena);
    json *rows = json_new_array(arena);
    struct place place = {file, 1};
    for (const char *counted = rest; *(rest += strspn(rest, " \t\n"));) {
        for (; counted < rest; counted++)
            place.line += *counted == '\n';
        if (*rest == '#') {
            rest = skip_comment(loader, place, rest);
            continue;
        }
        struct row row = {place};
        read_cells(arena, &rest, &row);
        if (!row.cells[SYNONYMS]) {
            findings_error(&loader->findings, place,
                           "expected \"id;synonym,synonym;value\", with semicolons between the columns");
            break;
        }
        /* Otherwise it is a title or a gap. */
        if (*row.cells[SYNONYMS] || slice_of(row.cells[VALUE]).length)
            check_id(loader, by_id, place, json_push(arena, rows, describe_row(arena, &row)));
    }
    if (is_looked_up)
        separate_hidden_rows(arena, by_id, rows);
    return rows;
}

json *loader_read_csv(struct loader *loader, const char *file, struct slice text, const json *parameters)
{
    const char *name = json_get_text(parameters, "name");
    struct arena *arena = loader->arena;
    json *rows = read_rows(loader, file, slice_copy(arena, text), json_get(parameters, "var"));
    if (!name)
        return rows;
    struct dictionary *dictionary = ARENA_NEW(arena, struct dictionary);
    JSON_EACH (row, rows)
        JSON_EACH (synonym, json_get(row.value, "alternameNames"))
            dictionary_add(arena, dictionary, json_slice(synonym.value),
                           json_get(row.value, json_get(row.value, "key") ? "key" : "id"));
    dictionary_finish(dictionary);
    map_put(loader->program->grammar->dictionaries, name, dictionary);
    return rows;
}
