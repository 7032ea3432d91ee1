/* A preset's name, then the events of a model's reply. */
#include "fuzz.h"

#include "model/api.h"

static void check_text([[maybe_unused]] void *user, struct slice text)
{
    assert(text_is_utf8(text));
}

static void ignore_retraction([[maybe_unused]] void *user)
{
}

void fuzz(struct arena *arena, struct slice input)
{
    struct model model = {.state = &(struct model_state){0}};
    if (preset_find(arena, next_part(arena, &input).data, &model.preset))
        return;
    const struct model_api *api = model.preset->api;
    struct model_stream stream = {.arena = arena,
                                  .model = &model,
                                  .redactor = &model.key_redactor,
                                  .listener =
                                      &(struct model_listener){.on_text = check_text, .on_retract = ignore_retraction},
                                  .text.arena = arena,
                                  .state = arena_alloc(arena, api->state_bytes)};
    bool has_failed = false;
    while (input.length && !has_failed) {
        stream.scratch = arena_new();
        const json *event = json_parse_or_null(stream.scratch, next_part(arena, &input));
        has_failed = !event || api->read_event(&stream, event);
        arena_free(stream.scratch);
    }
    if (has_failed)
        return;
    stream.scratch = arena;
    api->finish(&stream);
    markup_finish(&stream);
}
