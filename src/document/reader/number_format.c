#include "document/reader/number_format.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

enum { DAY_SECONDS = 86400, DAYS_1900_TO_1970 = 25569, DAYS_1904_TO_1970 = 24107, LAST_DAY = 2958465 };

/* ECMA-376, part 1, 18.8.30. */
static struct number_format built_in(int64_t id)
{
    bool is_time = (id >= 18 && id <= 21) || (id >= 45 && id <= 47);
    bool is_date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    return (struct number_format){.shows = is_time               ? SHOWS_TIME
                                           : is_date             ? SHOWS_DATE
                                           : id == 9 || id == 10 ? SHOWS_PERCENT
                                                                 : SHOWS_NUMBER};
}

/* Parts the format of positive numbers into the signs that mean something and the words that are only shown. */
static void split_code(const char *code, struct buffer *signs, struct buffer *words)
{
    for (const char *at = code; *at && *at != ';'; at++) {
        if (*at == '"' || *at == '[') {
            size_t length = strcspn(at + 1, *at == '"' ? "\"" : "]");
            if (*at == '"')
                buffer_add(words, (struct slice){at + 1, length});
            else if (at[1] == '$')
                buffer_add(words, (struct slice){at + 2, strcspn(at + 2, "-]")});
            else if (length && strspn(at + 1, "hHmMsS") == length)
                buffer_add_byte(signs, 'h');
            at += length + (at[length + 1] != '\0');
        } else if (at[1] && strchr("\\_*", *at)) {
            bool is_shown = *at == '\\';
            do {
                if (at++, is_shown)
                    buffer_add_byte(words, *at);
            } while ((at[1] & 0xC0) == 0x80);
        } else {
            buffer_add_byte(*at == '$' || *at & 0x80 ? words : signs, (char)tolower((unsigned char)*at));
        }
    }
}

struct number_format number_format_read(struct arena *arena, int64_t id, const char *code)
{
    if (!code)
        return built_in(id);
    struct buffer signs = {.arena = arena}, words = {.arena = arena};
    split_code(code, &signs, &words);
    const char *text = buffer_text(&signs);
    if (strpbrk(text, "dy") || (strchr(text, 'm') && !strpbrk(text, "hs")))
        return (struct number_format){.shows = SHOWS_DATE};
    if (strpbrk(text, "hs"))
        return (struct number_format){.shows = SHOWS_TIME};
    const char *unit = cell_of_text(arena, buffer_text(&words)).text;
    return (struct number_format){.shows = strchr(text, '%') ? SHOWS_PERCENT : SHOWS_NUMBER,
                                  .least_digits = strspn(text, "0") == signs.length ? (int)signs.length : 0,
                                  .unit = unit && strspn(unit, "()- ") < strlen(unit) ? unit : NULL};
}

static const char *write_date(struct arena *arena, double days, bool counts_from_1904)
{
    /* Excel believes in 29 February 1900. */
    days -= counts_from_1904 ? DAYS_1904_TO_1970 : DAYS_1900_TO_1970 - (days < 60);
    time_t seconds = llround(days * DAY_SECONDS);
    struct tm parts;
    char text[40];
    strftime(text, sizeof text, seconds % DAY_SECONDS ? "%F %T" : "%F", gmtime_r(&seconds, &parts));
    return text_copy(arena, text);
}

static const char *write_time(struct arena *arena, double days)
{
    long long seconds = llround(days * DAY_SECONDS);
    const char *minutes = text_format(arena, "%02lld:%02lld", seconds / 3600, seconds / 60 % 60);
    return seconds % 60 ? text_format(arena, "%s:%02lld", minutes, seconds % 60) : minutes;
}

struct cell number_format_apply(struct arena *arena, struct number_format format, double value, bool counts_from_1904)
{
    if (!isfinite(value))
        return (struct cell){.text = "#NUM!"};
    bool is_in_calendar = value >= 0 && value <= LAST_DAY, is_whole = value == floor(value) && fabs(value) < 1e18;
    if (format.shows == SHOWS_DATE && is_in_calendar)
        return (struct cell){.text = write_date(arena, value, counts_from_1904)};
    if (format.shows == SHOWS_TIME && is_in_calendar)
        return (struct cell){.text = write_time(arena, value)};
    /* Fifteen digits, as Excel shows them, so that 0.1 + 0.2 is 0.3. */
    if (format.shows == SHOWS_PERCENT)
        return (struct cell){.text = text_format(arena, "%.15g%%", value * 100)};
    if (format.least_digits > 1 && value >= 0 && is_whole)
        return (struct cell){.text = text_format(arena, "%0*.0f", format.least_digits, value)};
    return (struct cell){
        .text = text_format(arena, is_whole ? "%.0f" : "%.15g", value), .unit = format.unit, .is_number = true};
}
