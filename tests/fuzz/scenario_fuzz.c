/* A scenario's main.sc, a message for its patterns, its nlu.json, and the text of any other file that it requires. */
#include "fuzz.h"

#include "scenario/language/select.h"

struct parts {
    struct sources sources;
    struct slice main, message, nlu, other;
};

static struct error *read_part(const struct sources *sources, struct arena *arena, const char *name, struct slice *out)
{
    const struct parts *parts = CONTAINER_OF(sources, const struct parts, sources);
    *out = text_equal(name, "chatbot.yaml")  ? slice_of("entryPoint: main.sc")
           : text_equal(name, "src/main.sc") ? parts->main
           : text_equal(name, "nlu.json")    ? parts->nlu
           : text_starts_with(name, "src/")  ? parts->other
                                             : slice_of("");
    return out->length ? NULL : error_new(arena, ERROR_NOT_FOUND, "there is no file %s", name);
}

void fuzz(struct arena *arena, struct slice input)
{
    struct parts parts = {{read_part}};
    parts.main = next_part(arena, &input);
    parts.message = next_part(arena, &input);
    parts.nlu = next_part(arena, &input);
    parts.other = input;
    struct program *program;
    struct error *advice = NULL;
    if (program_load(arena, &parts.sources, &program, &advice) || !text_is_utf8(parts.message))
        return;
    struct message *message = message_new(arena, parts.message);
    json *found = json_new_array(arena);
    json_push(arena, found, select_by_pattern(program, message, "/Order", 10));
    json_push(arena, found, select_by_intent(program, message, "/Order", NULL));
    json_push(arena, found, program->manifest);
    assert(json_parse_or_null(arena, json_print(arena, found)));
}
