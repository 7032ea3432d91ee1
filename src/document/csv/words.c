#include "document/csv/cells.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

size_t csv_match_word(struct slice text, const char *word)
{
    size_t offset = 0;
    while (*word) {
        if (offset == text.length)
            return 0;
        if ((unsigned char)*word < 0x80 || (unsigned char)text.data[offset] < 0x80) {
            if (tolower((unsigned char)text.data[offset++]) != (unsigned char)*word++)
                return 0;
            continue;
        }
        utf8proc_int32_t found, wanted;
        utf8proc_ssize_t bytes =
            utf8proc_iterate((const utf8proc_uint8_t *)text.data + offset, text.length - offset, &found);
        word += utf8proc_iterate((const utf8proc_uint8_t *)word, -1, &wanted);
        if (bytes < 0 || utf8proc_tolower(found) != wanted)
            return 0;
        offset += bytes;
    }
    return offset;
}

static bool is_word(struct slice text, const char *word)
{
    return text.length && csv_match_word(text, word) == text.length;
}

bool csv_is_among(struct slice text, const char *words)
{
    enum { LONGEST_BYTES = 32 };
    char lower[LONGEST_BYTES + 8];
    size_t length = 0;
    if (!text.length || text.length > LONGEST_BYTES)
        return false;
    for (size_t offset = 0; offset < text.length && length <= LONGEST_BYTES;) {
        if ((unsigned char)text.data[offset] < 0x80)
            lower[length++] = (char)tolower(text.data[offset++]);
        else
            length += utf8proc_encode_char(utf8proc_tolower(text_take_character(text, &offset)),
                                           (utf8proc_uint8_t *)lower + length);
    }
    lower[length] = '\0';
    for (const char *at = words; *lower && (at = strstr(at, lower)); at++)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool csv_read_boolean(struct slice text, bool *out)
{
    *out = is_word(text, "true") || is_word(text, "истина");
    return *out || is_word(text, "false") || is_word(text, "ложь");
}

bool csv_is_typed(struct slice text)
{
    struct csv_number number;
    struct csv_moment moment;
    bool truth;
    return csv_read_number(text, DECIMAL_POINT, &number) || csv_read_number(text, DECIMAL_COMMA, &number) ||
           csv_read_moment(text, DAY_FIRST, &moment) || csv_read_moment(text, MONTH_FIRST, &moment) ||
           csv_read_boolean(text, &truth);
}

bool csv_means_missing(struct slice text)
{
    static const char *const words[] = {"-",   "–",   "—",    "n/a",  "na",     "null",  "none",      "nan",
                                        "\\n", "н/д", "#n/a", "#н/д", "#name?", "#имя?", "0000-00-00"};
    enum { LONGEST_BYTES = 16 };
    if (!text.length || text.length > LONGEST_BYTES)
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (is_word(text, words[i]))
            return true;
    return *text.data == '#' && text.data[text.length - 1] == '!'; /* a spreadsheet's error, in any language */
}

bool csv_is_listed(struct slice text, const json *words)
{
    if (!words)
        return false;
    JSON_EACH (word, words)
        if (slice_equal(json_slice(word.value), text))
            return true;
    return false;
}
