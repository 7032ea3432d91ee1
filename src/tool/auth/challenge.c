#include "tool/auth/challenge.h"

#include <string.h>
#include <strings.h>

static const char *read_value(const char *text, struct buffer *value)
{
    if (*text != '"') {
        buffer_add(value, (struct slice){text, strcspn(text, ", \t")});
        return text + value->length;
    }
    for (text++; *text && *text != '"'; text++) {
        text += *text == '\\' && text[1];
        buffer_add_byte(value, *text);
    }
    return text + (*text == '"');
}

static bool is_word(struct slice given, const char *word)
{
    return given.length == strlen(word) && strncasecmp(given.data, word, given.length) == 0;
}

json *challenge_parse(struct arena *arena, const char *header)
{
    static const char *const wanted[] = {"error", "scope", "resource_metadata"};
    json *challenge = json_new_object(arena);
    struct buffer value = {.arena = arena};
    bool is_bearer = false;
    for (const char *text = header; text && *(text += strspn(text, ", \t"));) {
        struct slice name = {text, strcspn(text, "=, \t")};
        text += name.length + strspn(text + name.length, " \t");
        if (*text != '=') {
            is_bearer = is_word(name, "Bearer");
            continue;
        }
        buffer_truncate(&value, 0);
        text = read_value(text + 1 + strspn(text + 1, " \t"), &value);
        bool is_usable = is_bearer && value.length <= CHALLENGE_MAX_VALUE_BYTES && text_is_utf8(buffer_slice(&value));
        for (size_t i = 0; is_usable && i < COUNT_OF(wanted); i++)
            if (is_word(name, wanted[i]))
                json_set_text(arena, challenge, wanted[i], slice_copy(arena, buffer_slice(&value)));
    }
    return challenge;
}

bool challenge_wants_scope(const json *challenge)
{
    return text_equal(json_get_text(challenge, "error"), "insufficient_scope");
}
