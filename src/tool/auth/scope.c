#include "tool/auth/scope.h"

#include <string.h>

static bool next_word(const char **rest, struct slice *word)
{
    if (!*rest)
        return false;
    word->data = *rest + strspn(*rest, " ");
    word->length = strcspn(word->data, " ");
    *rest = word->data + word->length;
    return word->length;
}

bool scope_covers(const char *scope, const char *wanted)
{
    for (struct slice word; next_word(&wanted, &word);)
        if (!text_has_word(scope, word))
            return false;
    return true;
}

const char *scope_union(struct arena *arena, const char *scope, const char *more)
{
    struct buffer all = {.arena = arena};
    const char *parts[] = {scope, more};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (struct slice word; next_word(&parts[i], &word);)
            if (!text_has_word(buffer_text(&all), word))
                buffer_join(&all, " ", slice_copy(arena, word));
    return all.length ? buffer_text(&all) : NULL;
}
