#include "call/clauses.h"
#include "support.h"

#include <stdlib.h>
#include <sys/param.h>

static void collect(void *said, struct slice text)
{
    buffer_join(said, "|", slice_copy(arena, text));
}

static const char *say_in_pieces(const char *markdown, size_t piece_bytes)
{
    struct buffer said = {.arena = arena};
    struct clauses clauses = {collect, &said};
    for (size_t at = 0, length = strlen(markdown); at < length; at += piece_bytes)
        clauses_add(&clauses, (struct slice){markdown + at, MIN(piece_bytes, length - at)});
    clauses_finish(&clauses);
    return buffer_text(&said);
}

static const struct {
    const char *name, *markdown, *want;
} cases[] = {
    {"the first clause, then sentences", "Of course, we have soup, tea and cake. Anything else?",
     "Of course,|we have soup, tea and cake.|Anything else?"},
    {"a very short clause waits", "Да, конечно. Что ещё?", "Да, конечно.|Что ещё?"},
    {"numbers stay whole", "It costs 1,250.50 at 10:30. Yes.", "It costs 1,250.50 at 10:30.|Yes."},
    {"abbreviations", "Адрес ул. Ленина д. 5. Ждём!", "Адрес ул. Ленина д. 5.|Ждём!"},
    {"a price", "Это 500 руб. в месяц. Или 5 тыс. руб. Берёте?", "Это 500 руб. в месяц.|Или 5 тыс. руб.|Берёте?"},
    {"a date", "See you on Jan. 5 in room No. 7. Bye.", "See you on Jan. 5 in room No. 7.|Bye."},
    {"abbreviations that no list has", "Это 2 уп. по 10 таб. в каждой. Всё.", "Это 2 уп. по 10 таб. в каждой.|Всё."},
    {"a long word ends its sentence", "It is booked. 5 seats.", "It is booked.|5 seats."},
    {"emphasis", "**Да** и *нет* и __так__ и ~~эдак~~ и `код`", "Да и нет и так и эдак и код"},
    {"stars that mean something", "Dial *100# or 2*3 or order_id", "Dial *100# or 2*3 or order_id"},
    {"the star key", "Press * to go back or **stay: ** with *", "Press * to go back or stay:|with *"},
    {"headings, lists and quotes", "## Menu\r\n- soup\r\n2. tea\r\n> cake\r\n---\r\n", "Menu|soup|2, tea|cake"},
    {"a negative number is no list", "-5 degrees", "-5 degrees"},
    {"links", "See [our menu](https://x.example/a_(b)) ![map](m.png)", "See our menu map"},
    {"a bare address", "Open https://shop.example/a?b=1. Then pay.", "Open shop.example.|Then pay."},
    {"a table", "| A | B |\n|---|---|\n| tea | 5 |\n", "A, B|tea, 5"},
    {"code blocks", "Run\n```sh\nls -l\n```\nDone", "Run|Done"},
    {"tags", "<b>One</b><br>two and 1 < 2", "One two and 1 < 2"},
    {"emoji", "Done ✅ 👍🏽 at 20 °C", "Done at 20 °C"},
    {"nothing to say", "*** \n...\n🙂", ""},
};

TEST(words_are_said_and_marks_are_not_however_the_text_arrives)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t piece_bytes = 1; piece_bytes <= strlen(cases[i].markdown); piece_bytes++) {
            const char *said = say_in_pieces(cases[i].markdown, piece_bytes);
            if (!text_equal(said, cases[i].want))
                fail_msg("%s, in pieces of %zu: %s", cases[i].name, piece_bytes, said);
        }
}

TEST(a_model_that_stalls_after_an_abbreviation_has_not_ended_its_sentence)
{
    static const struct {
        const char *text;
        bool may_be_complete;
    } stalls[] = {
        {"Это 500 руб.", false}, {"See you on Jan. ", false}, {"We have tea.", true}, {"We have tea. ", true}};
    EACH_ROW (row, stalls) {
        struct buffer said = {.arena = arena};
        struct clauses clauses = {collect, &said};
        clauses_add(&clauses, slice_of(row->text));
        if (said.length || clauses_may_be_complete(&clauses) != row->may_be_complete)
            fail_msg("%s", row->text);
        clauses_discard(&clauses);
    }
}

static void check_clause([[maybe_unused]] void *user, struct slice text)
{
    assert_true(text_is_utf8(text));
    assert_in_range(text_count_characters(text), 1, CLAUSE_MAX_CHARACTERS + 1);
}

TEST(any_mixture_of_marks_gives_valid_clauses_of_bounded_length)
{
    static const char *const tokens[] = {"*", "_", "`",  "```", "[",  "](", ")", "<",       ">", "|", "#",  "-", "\\",
                                         "!", ".", ", ", " ",   "\n", "1",  "я", "http://", "a", "~", "🙂", "<b"};
    unsigned seed = 1;
    for (int round = 0; round < 300; round++) {
        struct clauses clauses = {check_clause};
        size_t first = rand_r(&seed) % COUNT_OF(tokens), count = 1 + (rand_r(&seed) % COUNT_OF(tokens));
        for (int i = 0; i < 600; i++)
            clauses_add(&clauses, slice_of(tokens[(first + rand_r(&seed) % count) % COUNT_OF(tokens)]));
        clauses_finish(&clauses);
    }
}

RUN_TESTS(cmocka_unit_test(a_model_that_stalls_after_an_abbreviation_has_not_ended_its_sentence),
          cmocka_unit_test(words_are_said_and_marks_are_not_however_the_text_arrives),
          cmocka_unit_test(any_mixture_of_marks_gives_valid_clauses_of_bounded_length))
