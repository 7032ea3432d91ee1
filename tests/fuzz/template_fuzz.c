/* A template or a condition, then the values that it reads. */
#include "fuzz.h"

#include "base/template/template.h"

void fuzz(struct arena *arena, struct slice input)
{
    struct slice text = next_part(arena, &input);
    const json *context = next_value(arena, &input);
    json *names = expression_conversation_names(arena), *paths = json_new_object(arena);
    json_set_boolean(arena, names, "args", true);
    if (!text_is_utf8(text))
        return;
    const struct expression *condition;
    if (!expression_compile(arena, text, names, &condition)) {
        expression_holds(arena, condition, context);
        expression_list_paths(arena, condition, paths);
    }
    const struct template *template;
    if (!template_compile(arena, text.data, names, &template)) {
        assert(text_is_utf8(slice_of(template_render(arena, template, context))));
        template_list_paths(arena, template, paths);
    }
    const struct json_template *body;
    if (!json_template_compile(arena, json_parse_or_null(arena, text), names, &body)) {
        const json *rendered = json_template_render(arena, body, context);
        assert(!rendered || json_print(arena, rendered).length);
    }
}
