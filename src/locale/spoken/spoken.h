/* Writes dates, times, money and phone numbers out as people say them. Other numbers are left to the synthesiser. */
#pragma once
#include "base/text.h"

enum spoken_language { SPOKEN_OTHER, SPOKEN_ENGLISH, SPOKEN_RUSSIAN };

/* code is such as "ru" or "en-US", or NULL. Where neither it nor the text tells, the language is still `before`. */
enum spoken_language spoken_language_of(const char *code, const char *text, enum spoken_language before);

struct spoken_options {
    enum spoken_language language;
    const char *zone; /* in which a time in UTC is said */
    int64_t now_ms;   /* a date in figures is said without this year */
};

/* May return text itself. */
const char *spoken_write_out(struct arena *arena, const char *text, const struct spoken_options *options);
