#include "speech/transcript.h"

#include "base/text.h"

#include <string.h>

/* As in "[BLANK_AUDIO]" and "(music) *sigh*". */
static bool is_all_in_brackets(const char *text)
{
    while (*text) {
        const char *closing = *text == '[' ? "]" : *text == '(' ? ")" : *text == '*' ? "*" : NULL;
        const char *end = closing ? strstr(text + 1, closing) : NULL;
        if (!end)
            return false;
        text = end + 1 + strspn(end + 1, " \n");
    }
    return true;
}

bool transcript_is_noise(const char *text)
{
    static const char *const credits[] = {"Редактор субтитров", "Субтитры сделал", "Субтитры создавал",
                                          "Продолжение следует.."};
    /* A caller's own words come as a sentence, such as "You." */
    static const char *const sounds[] = {"МУЗЫКА", "СПОКОЙНАЯ МУЗЫКА", "ДИНАМИЧНАЯ МУЗЫКА",
                                         "СМЕХ",   "АПЛОДИСМЕНТЫ",     "you"};
    for (size_t i = 0; i < COUNT_OF(credits); i++)
        if (text_starts_with(text, credits[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(sounds); i++)
        if (text_equal(text, sounds[i]))
            return true;
    return is_all_in_brackets(text);
}
