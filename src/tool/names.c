#include "tool/names.h"

#include "base/buffer.h"
#include "base/token.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

enum { DIGEST_DIGITS = 8 };

bool name_is_legal(const char *name, size_t max_bytes, bool allows_dots)
{
    for (const char *byte = name; *byte; byte++)
        if (!isalnum((unsigned char)*byte) && !strchr(allows_dots ? "_-." : "_-", *byte))
            return false;
    return *name && strlen(name) <= max_bytes;
}

/* NULL for a character that only parts words. */
static const char *spell(int32_t character)
{
    static const char *const russian[] = {"a",  "b",  "v",  "g",    "d", "e", "zh", "z", "i",  "y", "k",
                                          "l",  "m",  "n",  "o",    "p", "r", "s",  "t", "u",  "f", "kh",
                                          "ts", "ch", "sh", "shch", "",  "y", "",   "e", "yu", "ya"};
    character = utf8proc_tolower(character);
    if (character >= L'а' && character <= L'я')
        return russian[character - L'а'];
    return character == L'ё' ? "e" : NULL;
}

static void add_piece(struct buffer *name, bool *is_parted, struct slice piece)
{
    if (*is_parted && name->length && name->data[name->length - 1] != '_')
        buffer_add_byte(name, '_');
    buffer_add(name, piece);
    *is_parted = false;
}

const char *name_with_digest(struct arena *arena, const char *name, const char *distinction, size_t max_bytes)
{
    return text_format(arena, "%.*s_%.*s", (int)(max_bytes - DIGEST_DIGITS - 1), name, DIGEST_DIGITS,
                       token_sha256(arena, slice_of(distinction)));
}

const char *name_from(struct arena *arena, const char *text, size_t max_bytes)
{
    struct buffer name = {.arena = arena};
    bool is_parted = false;
    struct slice whole = slice_of(text);
    for (size_t offset = 0; offset < whole.length && name.length <= max_bytes;) {
        const char *rest = text + offset;
        int32_t character = text_take_character(whole, &offset);
        if (isalnum((unsigned char)*rest) || *rest == '_' || *rest == '-') {
            add_piece(&name, &is_parted, (struct slice){rest, 1});
        } else if (spell(character)) {
            add_piece(&name, &is_parted, slice_of(spell(character)));
        } else {
            is_parted = true;
            if (*rest == '<' || *rest == '>')
                add_piece(&name, &(bool){true}, slice_of(*rest == '<' ? "lt" : "gt"));
            else if (*rest == '=' && rest > text && strchr("<>", rest[-1]))
                buffer_add_byte(&name, 'e');
        }
    }
    if (name.length && name.length <= max_bytes)
        return buffer_text(&name);
    return name_with_digest(arena, name.length ? buffer_text(&name) : "name", text, max_bytes);
}

const char *name_claim(struct arena *arena, struct map *taken, const char *text)
{
    const char *plain = name_from(arena, text, NAME_MAX_BYTES), *name = plain;
    for (unsigned number = 2; map_get(taken, name); number++)
        name = text_format(arena, "%.*s_%u", NAME_MAX_BYTES - DIGEST_DIGITS, plain, number);
    map_put(taken, name, taken);
    return name;
}
