#include "base/template/template.h"

#include <string.h>

enum { MAX_BRANCHES = 1000, MAX_NESTING = 32 };

#define TAG_FAULT "in {% "

struct template_branch {
    const struct template_branch *parent, *previous; /* the second is the if or elif before it */
    const struct expression *condition;              /* NULL for else */
};

struct reader {
    struct arena *arena;
    const json *names;
    const struct template_branch *branch;
    unsigned depth, branch_count;
};

/* Braces inside quotes do not close, so {{ "}}" }} writes them out. mark is what goes before the last brace. */
static const char *find_closing(const char *text, char mark)
{
    for (char quote = 0; *text; text++) {
        if (quote && *text == '\\' && text[1])
            text++;
        else if (quote ? *text == quote : *text == '"' || *text == '\'')
            quote = quote ? (char)0 : *text;
        else if (!quote && text[0] == mark && text[1] == '}')
            return text;
    }
    return NULL;
}

static const char *find_opening(const char *text)
{
    while ((text = strchr(text, '{')) && text[1] != '{' && text[1] != '%')
        text++;
    return text;
}

static struct error *read_tag(struct reader *reader, struct slice inside)
{
    struct arena *arena = reader->arena;
    const char *text = slice_copy(arena, inside);
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz");
    const char *word = slice_copy(arena, (struct slice){text, length});
    bool opens = text_equal(word, "if"), has_condition = opens || text_equal(word, "elif");
    if (!has_condition && !text_equal(text, "else") && !text_equal(text, "endif"))
        return error_new(
            arena, ERROR_INVALID,
            "only if, elif, else and endif are supported; to write the marks themselves, use {{ \"{%%\" }}");
    const struct template_branch *current = reader->branch;
    if (!opens && (!current || (!current->condition && !text_equal(word, "endif"))))
        return error_new(arena, ERROR_INVALID, "%s",
                         current ? "nothing but endif may follow an else" : "no if is open");
    if (text_equal(word, "endif")) {
        reader->branch = current->parent;
        reader->depth--;
        return NULL;
    }
    reader->depth += opens;
    if (reader->depth > MAX_NESTING || ++reader->branch_count > MAX_BRANCHES)
        return error_new(arena, ERROR_INVALID, "a template may have %d branches, nested %d deep", MAX_BRANCHES,
                         MAX_NESTING);
    struct template_branch *branch = ARENA_NEW(arena, struct template_branch);
    *branch = (struct template_branch){.parent = opens ? current : current->parent, .previous = opens ? NULL : current};
    reader->branch = branch;
    return has_condition ? expression_compile(arena, slice_of(text + length), reader->names, &branch->condition) : NULL;
}

/* {%- takes away the white space before it, and -%} that after it. Returns the rest of the text. */
static const char *trim_around_tag(struct slice *before, struct slice *inside, const char *after)
{
    if (inside->length && *inside->data == '-') {
        *inside = (struct slice){inside->data + 1, inside->length - 1};
        while (before->length && strchr(" \t\r\n", before->data[before->length - 1]))
            before->length--;
    }
    if (!inside->length || inside->data[inside->length - 1] != '-')
        return after;
    inside->length--;
    return after + strspn(after, " \t\r\n");
}

struct error *template_compile(struct arena *arena, const char *text, const json *names, const struct template **out)
{
    *out = NULL;
    if (!text)
        return NULL;
    struct template *template = ARENA_NEW(arena, struct template);
    struct reader reader = {.arena = arena, .names = names};
    struct error *errors = NULL, *error;
    for (const char *opening; (opening = find_opening(text));) {
        bool is_tag = opening[1] == '%';
        const char *closing = find_closing(opening + 2, is_tag ? '%' : '}');
        if (!closing && is_tag)
            return error_new(arena, ERROR_INVALID,
                             "%s%s: it has no closing %%}; to write the marks themselves, use {{ \"{%%\" }}", TAG_FAULT,
                             text_excerpt(arena, slice_trim(slice_of(opening + 2)), 30));
        if (!closing)
            return error_new(arena, ERROR_INVALID,
                             "\"%s\" has no closing }}; to write the braces themselves, use {{ \"{{\" }}",
                             text_excerpt(arena, slice_of(opening), 30));
        struct slice inside = {opening + 2, closing - opening - 2};
        struct template_part part = {.text = {text, opening - text}, .branch = reader.branch};
        text = is_tag ? trim_around_tag(&part.text, &inside, closing + 2) : closing + 2;
        inside = slice_trim(inside);
        if (is_tag && (error = read_tag(&reader, inside)))
            return error_prefix(arena, error, "%s%s %%}", TAG_FAULT, text_excerpt(arena, inside, 60));
        if (!is_tag && (error = expression_compile(arena, inside, names, &part.expression)))
            error_append(&errors, error_prefix(arena, error, "in {{ %s }}", text_excerpt(arena, inside, 60)));
        LIST_PUSH(arena, template->parts, part);
    }
    if (reader.branch)
        error_append(&errors, error_new(arena, ERROR_INVALID, "%sif %%}: it has no {%% endif %%}", TAG_FAULT));
    LIST_PUSH(arena, template->parts, (struct template_part){.text = slice_of(text)});
    *out = errors ? NULL : template;
    return errors;
}

bool template_is_fault_of_tag(const struct error *error)
{
    return text_starts_with(error->message, TAG_FAULT);
}

const char *template_quote_tags(struct arena *arena, const char *text)
{
    struct buffer quoted = {.arena = arena};
    for (const char *opening; (opening = find_opening(text));) {
        const char *closing = opening[1] == '{' ? find_closing(opening + 2, '}') : NULL;
        buffer_add(&quoted, (struct slice){text, (closing ? closing + 2 : opening) - text});
        if (!closing)
            buffer_format(&quoted, "{{ \"%.2s\" }}", opening);
        text = (closing ? closing : opening) + 2;
    }
    buffer_add_text(&quoted, text);
    return buffer_text(&quoted);
}

static bool is_taken(struct arena *arena, const struct template_branch *branch, const json *context)
{
    for (; branch; branch = branch->parent) {
        if (!expression_holds(arena, branch->condition, context))
            return false;
        for (const struct template_branch *earlier = branch->previous; earlier; earlier = earlier->previous)
            if (expression_holds(arena, earlier->condition, context))
                return false;
    }
    return true;
}

const char *template_render_with(struct arena *arena, const struct template *template, const json *context,
                                 void (*add)(struct buffer *text, struct slice value))
{
    if (!template)
        return "";
    if (template->parts.count == 1)
        return template->parts.items[0].text.data;
    struct buffer text = {.arena = arena};
    LIST_EACH (part, template->parts) {
        if (!is_taken(arena, part->branch, context))
            continue;
        buffer_add(&text, part->text);
        if (part->expression)
            add(&text, json_to_text(arena, expression_evaluate(arena, part->expression, context)));
    }
    return buffer_text(&text);
}

const char *template_render(struct arena *arena, const struct template *template, const json *context)
{
    return template_render_with(arena, template, context, buffer_add);
}

void template_list_paths(struct arena *arena, const struct template *template, json *paths)
{
    for (size_t i = 0; template && i < template->parts.count; i++) {
        const struct template_part *part = &template->parts.items[i];
        if (part->branch) {
            expression_list_optional_paths(arena, part->branch->condition, paths);
            expression_list_optional_paths(arena, part->expression, paths);
        } else {
            expression_list_paths(arena, part->expression, paths);
        }
    }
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
