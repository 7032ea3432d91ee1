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
