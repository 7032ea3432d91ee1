#include "base/template.h"

#include <string.h>

/* Braces inside quotes do not close, so {{ "}}" }} writes them out. */
static const char *find_closing(const char *text)
{
    for (char quote = 0; *text; text++) {
        if (quote && *text == '\\' && text[1])
            text++;
        else if (quote ? *text == quote : *text == '"' || *text == '\'')
            quote = quote ? (char)0 : *text;
        else if (!quote && text[0] == '}' && text[1] == '}')
            return text;
    }
    return NULL;
}

struct error *template_compile(struct arena *arena, const char *text, const json *names, const struct template **out)
{
    *out = NULL;
    if (!text)
        return NULL;
    struct template *template = ARENA_NEW(arena, struct template);
    struct error *errors = NULL;
    for (const char *opening; (opening = strstr(text, "{{"));) {
        const char *closing = find_closing(opening + 2);
        if (!closing)
            return error_new(arena, ERROR_INVALID,
                             "\"%s\" has no closing }}; to write the braces themselves, use {{ \"{{\" }}",
                             text_excerpt(arena, slice_of(opening), 30));
        struct slice inside = slice_trim((struct slice){opening + 2, closing - opening - 2});
        struct template_part part = {.text = {text, opening - text}};
        struct error *error = expression_compile(arena, inside, names, &part.expression);
        if (error)
            error_append(&errors, error_prefix(arena, error, "in {{ %s }}", text_excerpt(arena, inside, 60)));
        LIST_PUSH(arena, template->parts, part);
        text = closing + 2;
    }
    LIST_PUSH(arena, template->parts, (struct template_part){.text = slice_of(text)});
    *out = errors ? NULL : template;
    return errors;
}

const char *template_render(struct arena *arena, const struct template *template, const json *context)
{
    if (!template)
        return "";
    if (template->parts.count == 1)
        return template->parts.items[0].text.data;
    struct buffer text = {.arena = arena};
    LIST_EACH (part, template->parts) {
        buffer_add(&text, part->text);
        if (part->expression)
            buffer_add(&text, json_to_text(arena, expression_evaluate(arena, part->expression, context)));
    }
    return buffer_text(&text);
}

void template_list_paths(struct arena *arena, const struct template *template, json *paths)
{
    if (template)
        LIST_EACH (part, template->parts)
            expression_list_paths(arena, part->expression, paths);
}

struct json_template {
    const json *source;
    const struct template *text;           /* for a string */
    const struct json_template **children; /* for a container, in its order */
};

struct error *json_template_compile(struct arena *arena, const json *value, const json *names,
                                    const struct json_template **out)
{
    *out = NULL;
    if (!value)
        return NULL;
    struct json_template *template = ARENA_NEW(arena, struct json_template);
    template->source = value;
    template->children = ARENA_ARRAY(arena, const struct json_template *, json_count(value));
    struct error *errors = template_compile(arena, json_text(value), names, &template->text);
    JSON_EACH (member, value) {
        struct error *error = json_template_compile(arena, member.value, names, &template->children[member.index]);
        error_append(&errors,
                     member.key ? error_at(arena, error, member.key) : error_at_index(arena, error, member.index));
    }
    *out = errors ? NULL : template;
    return errors;
}

static const struct expression *lone_expression(const struct template *template)
{
    const struct template_part *parts = template->parts.items;
    return template->parts.count == 2 && !parts[0].text.length && !parts[1].text.length ? parts[0].expression : NULL;
}

const json *json_template_render(struct arena *arena, const struct json_template *template, const json *context)
{
    if (!template)
        return NULL;
    if (template->text) {
        const struct expression *lone = lone_expression(template->text);
        return lone ? expression_evaluate(arena, lone, context)
                    : json_new_text(arena, template_render(arena, template->text, context));
    }
    if (!json_count(template->source))
        return template->source;
    json *result = json_is_object(template->source) ? json_new_object(arena) : json_new_array(arena);
    JSON_EACH (member, template->source) {
        const json *value = json_template_render(arena, template->children[member.index], context);
        if (member.key)
            json_add(arena, result, slice_of(member.key), value);
        else
            json_push(arena, result, value);
    }
    return result;
}

void json_template_list_paths(struct arena *arena, const struct json_template *template, json *paths)
{
    if (!template)
        return;
    template_list_paths(arena, template->text, paths);
    for (size_t i = 0; i < json_count(template->source); i++)
        json_template_list_paths(arena, template->children[i], paths);
}
