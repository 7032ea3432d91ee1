#include "call/clauses.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

/* A shorter first clause would be over before the second is synthesised. Later ones sound better whole. */
enum { MIN_FIRST_CHARACTERS = 8, MIN_LATER_CHARACTERS = 120 };

enum { MAX_ABBREVIATION_CHARACTERS = 4 };

static bool is_alphanumeric(int32_t character)
{
    utf8proc_category_t category = utf8proc_category(character);
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) || category == UTF8PROC_CATEGORY_ND;
}

static bool has_words(struct slice text)
{
    int32_t character = 0;
    for (size_t at = 0; at < text.length && !is_alphanumeric(character);)
        character = text_take_character(text, &at);
    return is_alphanumeric(character);
}

static struct slice word_before(struct slice text, size_t stop)
{
    size_t start = stop;
    while (start && !strchr(" .(", text.data[start - 1]))
        start--;
    return (struct slice){text.data + start, stop - start};
}

/* An initial, or an abbreviation that is followed by a name or a number and so ends no sentence. */
static bool always_goes_on(struct slice word)
{
    return text_has_word(
               "Mr Mrs Ms Dr Prof St vs ул Ул пр пер пл просп наб пос кв стр обл тел Тел корп каб оф доб им см",
               word) ||
           (text_count_characters(word) == 1 && has_words(word) && !isdigit((unsigned char)*word.data));
}

/* One that may also end a sentence, so that only what follows can tell. */
static bool often_goes_on(struct slice word)
{
    return text_has_word("Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Mon Tue Wed Thu Fri Sat Sun Ave Rd Apt "
                         "approx etc ext min hr hrs lb lbs oz ft руб коп долл тыс млн млрд мин сек шт чел мес "
                         "кг км гг др напр янв фев февр мар апр авг сен сент окт нояб дек",
                         word);
}

/* Any short word may be an abbreviation, and is taken for one where a small letter or a digit follows. */
static bool is_known_to_end_sentence(struct slice text, size_t stop)
{
    struct slice word = word_before(text, stop);
    size_t next = stop + 2;
    if (always_goes_on(word))
        return false;
    if (next > text.length || text.data[stop + 1] != ' ' ||
        (text_count_characters(word) > MAX_ABBREVIATION_CHARACTERS && !often_goes_on(word)))
        return true;
    if (next == text.length)
        return false;
    utf8proc_category_t category = utf8proc_category(text_take_character(text, &next));
    return category != UTF8PROC_CATEGORY_LL && category != UTF8PROC_CATEGORY_ND;
}

/* The length of the clause that the text starts with, or 0 while that is not known. */
static size_t measure_clause(struct slice text, bool is_first)
{
    enum { ELLIPSIS = 0x2026, DASH = 0x2014, CLOSING_GUILLEMET = 0xBB };
    size_t count = 0, last_space = 0, least = is_first ? MIN_FIRST_CHARACTERS : MIN_LATER_CHARACTERS;
    bool may_end = false;
    int32_t character = 0, previous = 0;
    for (size_t at = 0, next = 0; at < text.length; at = next, previous = character) {
        character = text_take_character(text, &next);
        if (character == '\n' || (character == ' ' && may_end))
            return at + 1;
        last_space = character == ' ' ? at : last_space;
        if (++count > CLAUSE_MAX_CHARACTERS)
            return last_space ? last_space : at;
        if (character == '"' || character == ')' || character == CLOSING_GUILLEMET)
            continue;
        may_end = character == '!' || character == '?' || character == ELLIPSIS ||
                  (character == '.' && is_known_to_end_sentence(text, at)) ||
                  (count >= least && (character == ',' || character == ';' || character == ':' || character == DASH));
        /* These end a clause whatever follows, so the first one need not wait for the next word. */
        if (is_first && may_end && at + 1 == text.length && strchr(",!?", character) &&
            (previous < '0' || previous > '9'))
            return text.length;
    }
    return 0;
}

static void give(struct clauses *clauses, struct slice text)
{
    if (!has_words(text))
        return;
    clauses->has_begun = true;
    clauses->on_clause(clauses->user, slice_trim(text));
}

static void give_complete(struct clauses *clauses)
{
    struct slice rest = buffer_slice(&clauses->plain);
    for (size_t length; (length = measure_clause(rest, !clauses->has_begun));) {
        give(clauses, (struct slice){rest.data, length});
        rest = (struct slice){rest.data + length, rest.length - length};
    }
    buffer_drop_start(&clauses->plain, clauses->plain.length - rest.length);
}

void clauses_add(struct clauses *clauses, struct slice markdown)
{
    prose_add(&clauses->prose, markdown, &clauses->plain);
    give_complete(clauses);
}

bool clauses_may_be_complete(const struct clauses *clauses)
{
    struct slice text = slice_trim(buffer_slice(&clauses->plain));
    if (text.length < 2 || !strchr(".!?", text.data[text.length - 1]))
        return false;
    struct slice word = word_before(text, text.length - 1);
    return !isdigit((unsigned char)text.data[text.length - 2]) && !always_goes_on(word) && !often_goes_on(word);
}

void clauses_pause(struct clauses *clauses)
{
    give(clauses, buffer_slice(&clauses->plain));
    buffer_free(&clauses->plain);
}

void clauses_finish(struct clauses *clauses)
{
    prose_finish(&clauses->prose, &clauses->plain);
    give_complete(clauses);
    clauses_pause(clauses);
    clauses->has_begun = false;
}

void clauses_discard(struct clauses *clauses)
{
    prose_finish(&clauses->prose, &clauses->plain);
    buffer_free(&clauses->plain);
    clauses->has_begun = false;
}
