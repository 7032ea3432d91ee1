#include "net/form.h"

#include "base/percent.h"

#include <string.h>

static void add(struct arena *arena, struct buffer *form, const char *name, const json *value, bool is_nested)
{
    if (json_is_nothing(value))
        return;
    if (!json_is_array(value) && !json_is_object(value)) {
        buffer_join(form, "&", "");
        percent_encode(form, slice_of(name));
        buffer_add_byte(form, '=');
        percent_encode(form, json_to_text(arena, value));
    }
    JSON_EACH (member, value) {
        const char *inner = member.key                              ? text_format(arena, "%s[%s]", name, member.key)
                            : is_nested || json_count(member.value) ? text_format(arena, "%s[%zu]", name, member.index)
                                                                    : name;
        add(arena, form, inner, member.value, true);
    }
}

void form_add(struct arena *arena, struct buffer *form, const char *name, const json *value)
{
    add(arena, form, name, value, false);
}

char *form_set_query(struct arena *arena, const char *url, const json *parameters)
{
    size_t base_length = strcspn(url, "?#");
    struct buffer query = {.arena = arena};
    for (const char *pair = url + base_length; *pair && *pair++ != '#'; pair += strcspn(pair, "&#"))
        if (!json_get(parameters, percent_decode(arena, (struct slice){pair, strcspn(pair, "&=#")}, true)))
            buffer_join(&query, "&", slice_copy(arena, (struct slice){pair, strcspn(pair, "&#")}));
    JSON_EACH (parameter, parameters)
        form_add(arena, &query, parameter.key, parameter.value);
    return text_format(arena, "%.*s?%s", (int)base_length, url, buffer_text(&query));
}

/* As browsers do, so that a name cannot end its header. */
static void add_quoted(struct buffer *out, const char *key, const char *text)
{
    buffer_format(out, "; %s=\"", key);
    for (; *text; text++) {
        if (strchr("\"\\\r\n", *text))
            buffer_format(out, "%%%02X", *text);
        else
            buffer_add_byte(out, *text);
    }
    buffer_add_byte(out, '"');
}

void form_add_part(struct buffer *body, const char *boundary, const struct form_part *part)
{
    buffer_format(body, "--%s\r\nContent-Disposition: form-data", boundary);
    add_quoted(body, "name", part->name);
    if (part->filename)
        add_quoted(body, "filename", part->filename);
    if (part->media_type)
        buffer_format(body, "\r\nContent-Type: %s", part->media_type);
    buffer_add_text(body, "\r\n\r\n");
    buffer_add(body, part->bytes);
    buffer_add_text(body, "\r\n");
}

void form_end_parts(struct buffer *body, const char *boundary)
{
    buffer_format(body, "--%s--\r\n", boundary);
}
