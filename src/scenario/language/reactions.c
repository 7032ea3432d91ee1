/* A state's reactions, as the tree that script/js/reactions.js runs. */
#include "scenario/language/loader.h"

#include <string.h>

static void note_destination(struct loader *loader, const struct state *state, const char *path, struct place place)
{
    if (path && *path && !strstr(path, "{{"))
        LIST_PUSH(loader->arena, loader->destinations,
                  (struct destination){path_resolve(loader->arena, state->path, path), place});
}

/* "Label" or "Label" -> path. Any other line is an object, for the script's side to read. */
static json *read_button(struct loader *loader, const struct state *state, const char *text, struct place place)
{
    struct arena *arena = loader->arena;
    json *button = loader_new_item(loader, place);
    if (*text == '{') {
        const char *end = strrchr(text, '}'), *rest = end ? end + 1 + strspn(end + 1, " \t") : "";
        bool has_arrow = text_starts_with(rest, "->");
        json_set_text(arena, button, "code",
                      has_arrow ? slice_copy(arena, (struct slice){text, end + 1 - text}) : text);
        json_set_text(arena, button, "transition",
                      has_arrow ? slice_copy(arena, slice_trim(slice_of(rest + 2))) : NULL);
        note_destination(loader, state, json_get_text(button, "transition"), place);
        return button;
    }
    const char *quote = strchr("\"'", *text) ? strrchr(text + 1, *text) : NULL, *arrow = strstr(text, "->");
    /* An arrow inside the label's quotes is text. */
    while (arrow && quote &&
           slice_trim((struct slice){text, arrow - text})
                   .data[slice_trim((struct slice){text, arrow - text}).length - 1] != *text)
        arrow = strstr(arrow + 2, "->");
    struct slice parts[] = {slice_trim(arrow ? (struct slice){text, arrow - text} : slice_of(text)),
                            slice_trim(slice_of(arrow ? arrow + 2 : NULL))};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        bool is_quoted = parts[i].length >= 2 && strchr("\"'", *parts[i].data);
        if (is_quoted && parts[i].data[parts[i].length - 1] != *parts[i].data)
            findings_error(&loader->findings, place, "expected \"Label\" or \"Label\" -> path; a quote is not closed");
        if (parts[i].length)
            json_set_text(
                arena, button, i ? "transition" : "text",
                slice_copy(arena, (struct slice){parts[i].data + is_quoted, parts[i].length - 2 * is_quoted}));
    }
    note_destination(loader, state, json_get_text(button, "transition"), place);
    return button;
}

static void read_buttons(struct loader *loader, const struct state *state, const struct entry *entry, json *buttons)
{
    if (*entry->value)
        json_push(loader->arena, buttons, read_button(loader, state, entry->value, entry->place));
    for (size_t i = 0; i < entry->body.count; i++) {
        const struct line *line = &entry->body.lines[i];
        json_push(loader->arena, buttons,
                  read_button(loader, state, line->text, (struct place){entry->place.file, line->number}));
    }
}

static void read_children(struct loader *loader, const struct state *state, struct block body, unsigned depth,
                          json *children)
{
    const char *previous = NULL;
    for (struct entry child; outline_next(&loader->findings, &body, &child); previous = child.tag->name)
        json_push(loader->arena, children, loader_read_reaction(loader, state, &child, previous, depth + 1));
}

static const char *misplacement(const struct entry *entry, const char *previous, unsigned depth)
{
    const char *name = entry->tag->name;
    if (entry->tag->role != TAG_REACTION)
        return "cannot stand here; check its indentation";
    if (depth > PROGRAM_MAX_DEPTH)
        return "is nested too deep";
    if (text_starts_with(name, "else") && !text_equal(previous, "if") && !text_equal(previous, "elseif"))
        return "must follow an if at the same indentation";
    bool needs_value = text_ends_with(name, "if") || (entry->tag->form == TAG_TEXT && !text_equal(name, "a"));
    return needs_value && !*entry->value ? "needs a value" : NULL;
}

json *loader_read_reaction(struct loader *loader, const struct state *state, const struct entry *entry,
                           const char *previous, unsigned depth)
{
    struct arena *arena = loader->arena;
    const char *name = entry->tag->name, *problem = misplacement(entry, previous, depth);
    if (problem) {
        findings_error(&loader->findings, entry->place, "\"%s\" %s", name, problem);
        return NULL;
    }
    json *reaction = loader_new_item(loader, entry->place);
    json_set_text(arena, reaction, "tag", name);
    json_set_text(arena, reaction, "value", entry->value);
    json_set(arena, reaction, "parameters", entry->parameters);
    if (entry->tag->form == TAG_CONDITION)
        read_children(loader, state, entry->body, depth, json_set_array(arena, reaction, "children"));
    if (entry->tag->form == TAG_LINES)
        read_buttons(loader, state, entry, json_set_array(arena, reaction, "buttons"));
    if (text_starts_with(name, "go") || text_equal(name, "timeout"))
        note_destination(loader, state, entry->value, entry->place);
    JSON_EACH (parameter, entry->parameters)
        if (text_equal(parameter.key, "then") || text_ends_with(parameter.key, "State"))
            note_destination(loader, state, json_text(parameter.value), entry->place);
    return reaction;
}
