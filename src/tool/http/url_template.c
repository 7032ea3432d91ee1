#include "tool/http/url_template.h"

#include "base/percent.h"
#include "net/outbound.h"

#include <string.h>

/* Spells out {name}, and encodes what cannot stand in an address. Stops at any of the given marks. */
static const char *normalise(struct buffer *out, const char *text, const char *stops)
{
    while (*text && !strchr(stops, *text)) {
        const char *closing = *text != '{' ? NULL : text[1] == '{' ? strstr(text, "}}") : strchr(text, '}');
        if (closing && text[1] == '{') {
            buffer_add(out, (struct slice){text, closing + 2 - text});
            text = closing + 2;
        } else if (closing) {
            buffer_format(out, "{{ args[\"%.*s\"] }}", (int)(closing - text - 1), text + 1);
            text = closing + 1;
        } else if ((unsigned char)*text <= ' ' || (unsigned char)*text >= 0x7F || strchr("\"<>\\^`|", *text)) {
            percent_encode(out, (struct slice){text++, 1});
        } else {
            buffer_add_byte(out, *text++);
        }
    }
    return text;
}

struct error *url_template_compile(struct compilation *compilation, const char *text, const json *names,
                                   struct url_template *out)
{
    struct arena *arena = compilation->arena;
    text = slice_copy(arena, slice_trim(slice_of(text)));
    const char *host = strstr(text, "://") ? strstr(text, "://") + 3 : text, *rest = host + strcspn(host, "/?#");
    const char *origin = slice_copy(arena, (struct slice){text, rest - text});
    if (strchr(origin, '{'))
        return error_new(arena, ERROR_INVALID, "the scheme, host and port must be written out; only the rest may vary");
    if (strstr(rest, "{%"))
        return error_new(arena, ERROR_INVALID, "an address cannot hold {%% %%}; write {{ a if condition else b }}");
    struct url url;
    struct error *errors = outbound_compile_url(compilation, origin, &url);
    *out = (struct url_template){.origin = errors ? NULL : url.origin};

    struct buffer path = {.arena = arena}, query = {.arena = arena};
    buffer_add_text(&path, *rest == '/' ? "" : "/");
    rest = normalise(&path, rest, "?#");
    error_append(&errors, template_compile(arena, buffer_text(&path), names, &out->path));
    if (*rest == '?') {
        normalise(&query, rest + 1, "#");
        error_append(&errors, template_compile(arena, buffer_text(&query), names, &out->query));
    }
    return errors;
}

static struct error *refuse_value(struct arena *arena, const struct expression *expression, const char *problem)
{
    json *paths = json_new_object(arena);
    expression_list_paths(arena, expression, paths);
    struct json_cursor first = json_begin(paths);
    const char *name = json_next(&first) ? first.key : "a value";
    return error_new(arena, ERROR_INVALID_ARGUMENTS, "%s goes into the address, so it %s",
                     text_starts_with(name, "args.") ? name + strlen("args.") : name, problem);
}

struct error *url_template_expand_path(struct arena *arena, const struct url_template *url, const json *context,
                                       struct buffer *path)
{
    LIST_EACH (part, url->path->parts) {
        buffer_add(path, part->text);
        if (!part->expression)
            break;
        const json *value = expression_evaluate(arena, part->expression, context);
        struct slice text = json_to_text(arena, value);
        if (json_is_array(value) || json_is_object(value))
            return refuse_value(arena, part->expression, "must be text or a number");
        if (!text.length)
            return refuse_value(arena, part->expression, "is required and cannot be empty");
        if (text_equal(text.data, ".") || text_equal(text.data, ".."))
            return refuse_value(arena, part->expression, "cannot be \".\" or \"..\"");
        percent_encode(path, text);
    }
    return NULL;
}

void url_template_expand_query(struct arena *arena, const struct url_template *url, const json *context,
                               struct buffer *query)
{
    if (!url->query)
        return;
    LIST_EACH (part, url->query->parts) {
        buffer_add(query, part->text);
        if (part->expression)
            percent_encode(query, json_to_text(arena, expression_evaluate(arena, part->expression, context)));
    }
}
