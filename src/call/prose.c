#include "call/prose.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>
#include <utf8proc.h>

/* Each reader below returns how many bytes it has taken, or WAIT. It never looks further than this. */
enum { MAX_LOOKAHEAD = 200, WAIT = -1 };

#define DIGITS "0123456789"

struct reading {
    struct prose *prose;
    struct buffer *out;
    const char *at;
    int left;
    bool may_wait;
};

static char peek(const struct reading *reading, int index)
{
    return index < reading->left ? reading->at[index] : '\0';
}

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static int skip(const struct reading *reading, int from, const char *set)
{
    while (is_one_of(peek(reading, from), set))
        from++;
    return from;
}

static bool has_at(const struct reading *reading, int from, const char *text)
{
    return reading->left - from >= (int)strlen(text) && memcmp(reading->at + from, text, strlen(text)) == 0;
}

static bool is_still_to_come(const struct reading *reading, int index)
{
    return reading->may_wait && index >= reading->left;
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || (unsigned char)byte >= 0xC3;
}

static int put(struct reading *reading, int length)
{
    struct prose *prose = reading->prose;
    struct buffer *out = reading->out;
    if (prose->has_new_cell && out->length && !prose->is_in_word)
        buffer_truncate(out, out->length - 1);
    if (prose->has_new_cell)
        buffer_add_text(out, ", ");
    buffer_add(out, (struct slice){reading->at, length});
    prose->is_after_digit = isdigit((unsigned char)*reading->at);
    prose->is_in_word = prose->line_has_words = true;
    prose->has_new_cell = false;
    return length;
}

static void put_space(struct reading *reading)
{
    if (reading->prose->is_in_word && !reading->prose->has_new_cell) {
        buffer_add_byte(reading->out, ' ');
        reading->prose->is_in_word = false;
    }
}

static int end_line(struct reading *reading)
{
    struct prose *prose = reading->prose;
    buffer_add_byte(reading->out, '\n');
    prose->place = PROSE_LINE_START;
    prose->is_in_word = prose->line_has_words = prose->has_new_cell = false;
    return 1;
}

/* The end of a quote's, a heading's or a bullet's mark; from itself where there is none. */
static int skip_block_mark(const struct reading *reading, int from)
{
    int start = skip(reading, from, " \t"), end = skip(reading, start, "#");
    if (peek(reading, start) == '>')
        return start + 1;
    if (is_one_of(peek(reading, start), "-*+"))
        end = start + 1;
    return end > start && peek(reading, end) == ' ' ? end + 1 : from;
}

/* An item's number is said, since in a phone menu it is the key to press. */
static int read_item_number(struct reading *reading, int from)
{
    int start = skip(reading, from, " \t"), end = skip(reading, start, DIGITS);
    if (end == start || end - start > 2 || !is_one_of(peek(reading, end), ".)") || peek(reading, end + 1) != ' ')
        return from;
    reading->at += start;
    put(reading, end - start);
    reading->prose->has_new_cell = true;
    return end + 2;
}

static int read_line_start(struct reading *reading)
{
    struct prose *prose = reading->prose;
    if (is_still_to_come(reading, skip(reading, 0, " \t\r#>*+-_=|:~`.)" DIGITS)))
        return WAIT;
    int indent = skip(reading, 0, " \t"), taken = 0;
    bool is_fence = has_at(reading, indent, "```") || has_at(reading, indent, "~~~");
    bool is_rule =
        !peek(reading, skip(reading, 0, " \t\r*-_=|:")) || peek(reading, skip(reading, 0, " \t\r*-_=|:")) == '\n';
    prose->place = is_fence || is_rule || prose->is_in_code_block ? PROSE_DROPPED_LINE : PROSE_WORDS;
    prose->is_in_code_block ^= is_fence;
    for (int next; (next = skip_block_mark(reading, taken)) > taken;)
        taken = next;
    return prose->place == PROSE_WORDS ? read_item_number(reading, taken) : taken;
}

/* A star is kept in "2*3", in a service code such as "*100#", and alone, as in "press *". */
static int read_star(struct reading *reading)
{
    int end = skip(reading, 1, "*" DIGITS);
    if (is_still_to_come(reading, end))
        return WAIT;
    bool follows_digit = reading->prose->is_in_word && reading->prose->is_after_digit;
    bool is_kept = isdigit((unsigned char)peek(reading, 1)) && (follows_digit || peek(reading, end) == '#');
    bool is_alone = reading->prose->last_byte == ' ' && (!peek(reading, 1) || is_one_of(peek(reading, 1), " \r\n.,;"));
    return is_kept || is_alone ? put(reading, 1) : 1;
}

/* An HTML or SSML tag, or an address in angle brackets. */
static int read_angle(struct reading *reading)
{
    if (is_still_to_come(reading, 1))
        return WAIT;
    if (!isalpha((unsigned char)peek(reading, 1)) && peek(reading, 1) != '/')
        return put(reading, 1);
    int end = 1;
    while (peek(reading, end) && !is_one_of(peek(reading, end), ">\n"))
        end++;
    if (is_still_to_come(reading, end))
        return WAIT;
    if (peek(reading, end) != '>')
        return put(reading, 1);
    if (has_at(reading, 1, "http") || memchr(reading->at, '@', end))
        return 1;
    if (has_at(reading, 1, "br") || has_at(reading, 1, "/p") || has_at(reading, 1, "/li"))
        put_space(reading);
    return end + 1;
}

static int read_scheme(struct reading *reading)
{
    static const char *const schemes[] = {"https://", "http://"};
    for (size_t i = 0; !reading->prose->is_in_word && i < COUNT_OF(schemes); i++) {
        if (has_at(reading, 0, schemes[i])) {
            reading->prose->place = PROSE_HOST;
            return (int)strlen(schemes[i]);
        }
        if (is_still_to_come(reading, (int)strlen(schemes[i])) && !strncmp(reading->at, schemes[i], reading->left))
            return WAIT;
    }
    return put(reading, 1);
}

/* Marks whose meaning the next byte decides. */
static int read_pair(struct reading *reading)
{
    struct prose *prose = reading->prose;
    char mark = *reading->at, next = peek(reading, 1);
    if (is_still_to_come(reading, 1))
        return WAIT;
    if (mark == ']' && next == '(') {
        prose->place = PROSE_LINK_TARGET;
        prose->open_brackets = 1;
        return 2;
    }
    if (mark == '~' && next == '~')
        return 2;
    bool is_kept = mark == '~' || (mark == '!' && next != '[') || (mark == '>' && !prose->is_in_word) ||
                   (mark == '_' && prose->is_in_word && is_word_byte(next));
    return is_kept ? put(reading, 1) : 1;
}

static bool is_picture(int32_t character)
{
    enum { JOINER = 0x200D, BULLET = 0x2022, KEYCAP = 0x20E3, FIRST_ARROW = 0x2190, EMOJI_STYLE = 0xFE0F };
    utf8proc_category_t category = utf8proc_category(character);
    return character == JOINER || character == BULLET || character == KEYCAP || character == EMOJI_STYLE ||
           (character >= FIRST_ARROW && (category == UTF8PROC_CATEGORY_SO || category == UTF8PROC_CATEGORY_SK));
}

static int read_character(struct reading *reading)
{
    int32_t character;
    int length = (int)utf8proc_iterate((const uint8_t *)reading->at, reading->left, &character);
    if (length < 0)
        return is_still_to_come(reading, 3) ? WAIT : 1;
    if (character > ' ' && !is_picture(character))
        return put(reading, length);
    put_space(reading);
    return length;
}

static int read_words(struct reading *reading)
{
    struct prose *prose = reading->prose;
    switch (*reading->at) {
    case '`':
    case '[':
        return 1;
    case '|':
        prose->has_new_cell = prose->line_has_words;
        return 1;
    case '*':
        return read_star(reading);
    case '<':
        return read_angle(reading);
    case 'h':
        return read_scheme(reading);
    case '!':
        return prose->is_in_word ? put(reading, 1) : read_pair(reading);
    default:
        return is_one_of(*reading->at, "]_~>\\") ? read_pair(reading) : read_character(reading);
    }
}

/* Of a web address only the host is said. */
static int read_address(struct reading *reading)
{
    struct prose *prose = reading->prose;
    if (is_one_of(*reading->at, ".,!") && is_still_to_come(reading, 1))
        return WAIT;
    bool ends_clause =
        is_one_of(*reading->at, ".,!") && (!peek(reading, 1) || isspace((unsigned char)peek(reading, 1)));
    if (ends_clause || is_one_of(*reading->at, " \t\r)]>*`|")) {
        prose->place = PROSE_WORDS;
        return 0;
    }
    if (is_one_of(*reading->at, "/?#:"))
        prose->place = PROSE_PATH;
    return prose->place == PROSE_HOST ? read_character(reading) : 1;
}

static int read_link_target(struct reading *reading)
{
    struct prose *prose = reading->prose;
    prose->open_brackets += (*reading->at == '(') - (*reading->at == ')');
    if (!prose->open_brackets)
        prose->place = PROSE_WORDS;
    return 1;
}

static int read_next(struct reading *reading)
{
    if (*reading->at == '\n')
        return end_line(reading);
    switch (reading->prose->place) {
    case PROSE_LINE_START:
        return read_line_start(reading);
    case PROSE_WORDS:
        return read_words(reading);
    case PROSE_LINK_TARGET:
        return read_link_target(reading);
    case PROSE_DROPPED_LINE:
        return 1;
    default:
        return read_address(reading);
    }
}

static void read_held(struct prose *prose, bool is_whole, struct buffer *out)
{
    struct buffer *held = &prose->held;
    size_t done = 0;
    for (int taken; done < held->length; done += taken) {
        size_t left = held->length - done;
        struct reading reading = {prose, out, held->data + done, (int)MIN(left, MAX_LOOKAHEAD),
                                  !is_whole && left < MAX_LOOKAHEAD};
        if ((taken = read_next(&reading)) == WAIT)
            break;
        if (taken)
            prose->last_byte = held->data[done + taken - 1];
    }
    buffer_drop_start(held, done);
}

void prose_add(struct prose *prose, struct slice markdown, struct buffer *out)
{
    buffer_add(&prose->held, markdown);
    read_held(prose, false, out);
}

void prose_finish(struct prose *prose, struct buffer *out)
{
    read_held(prose, true, out);
    buffer_free(&prose->held);
    *prose = (struct prose){0};
}
