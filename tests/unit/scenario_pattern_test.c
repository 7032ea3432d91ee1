#include "base/regex.h"
#include "scenario/pattern/match.h"
#include "support.h"

static struct grammar *grammar_with(const char *name, const char *text)
{
    expect_success("word forms", morphology_load(arena));
    struct grammar *grammar = grammar_new(arena, NULL);
    struct definition *definition = ARENA_NEW(arena, struct definition);
    definition->text = text;
    map_put(grammar->definitions, name, definition);
    return grammar;
}

/* -1 where it does not match. */
static double score_in(struct grammar *grammar, const char *pattern_text, const char *text, json **tree)
{
    const struct pattern *pattern = grammar_compile(grammar, pattern_text, (struct place){"test.sc", 1});
    expect_success(pattern_text, grammar->errors);
    struct message *message = message_new(arena, slice_of(text));
    struct matcher *matcher = matcher_new(message, grammar);
    struct match match;
    struct sieve_key key = sieve_key_of(pattern);
    bool has_matched = sieve_passes_key(matcher_sieve(matcher), &key) && matcher_run(matcher, pattern, &match);
    if (matcher_gave_up(matcher))
        fail_msg("%s: gave up", pattern_text);
    if (has_matched && tree)
        *tree = match_tree(message, match.trail);
    return has_matched ? match.score : -1;
}

static double score(const char *pattern, const char *text)
{
    return score_in(grammar_with("Size", "(маленьк*:1 | больш*:2)"), pattern, text, NULL);
}

static char *repeated(const char *text, unsigned count)
{
    struct buffer all = {.arena = arena};
    while (count--)
        buffer_add_text(&all, text);
    return buffer_text(&all);
}

TEST(elements)
{
    static const struct {
        const char *name, *pattern, *matched, *unmatched;
    } rows[] = {
        {"a pattern covers the whole", "чай", "Чай!", "чай с лимоном"},
        {"ё is е", "ёлка еж", "елка Ёж", "елки еж"},
        {"a decomposed й", "мой", "мои\xCC\x86", "мои"},
        {"a star may be empty", "* чай *", "чай", "чайник"},
        {"prefix", "чай*", "чайник", "иванчай"},
        {"suffix", "*start", "/start", "starts"},
        {"infix", "*чай*", "случайно", "чаи"},
        {"a star inside a word", "при*ет", "Привееет", "приветы"},
        {"both separators", "(a/b|c d)", "c d", "c"},
        {"optional", "x [a/b] y", "x y", "x a b y"},
        {"any order", "{a b [c]}", "b c a", "b x a"},
        {"any order with gaps", "{a * b}", "b x y a", "b x b"},
        {"a lemma", "~карта", "картами", "картина"},
        {"an irregular lemma", "~человек", "людьми", "человечный"},
        {"a fleeting vowel", "~заявка", "заявок", "заявление"},
        {"the other aspect", "~заказывать", "закажу", "заказ"},
        {"a lemma that the dictionary lacks", "~кроссовер", "кроссоверами", "кросс"},
        {"an English lemma", "~order", "orders", "border"},
        {"a hyphen is optional", "пин-код", "пин код", "пинкод"},
        {"a compound is one word", "$oneWord", "кто-нибудь", "кто нибудь"},
        {"a regex spans marks", "* $regex<\\d+\\.\\d+> *", "за 30.000 руб", "за 30 000"},
        {"a regex ends with a token", "$regex<\\d\\d> *", "12 3", "123"},
        {"a regex may end early", "$regex<a.*> c", "a b c", "a b"},
        {"a regex has brackets", "$regex<(?<x>[>a])b>", "ab", "b"},
        {"letter case in a regex", "$regexp<да>", "да", "Да"},
        {"a regex that ignores it", "$regexp_i<да>", "ДА", "дата"},
        {"repeat", "$repeat<$Size> чай", "большой, маленький чай", "чай"},
        {"garbage that is not empty", "a $nonEmptyGarbage", "a b c", "a"},
        {"a part of speech", "$morph<VERB>", "работаете", "работа"},
        {"a symbol", "(👍|ок)", "👍", "👎"},
        {"a lone mark is looked for", "* ? *", "что?", "что"},
        {"a mark between words is optional", "да , конечно", "да конечно", "да"},
        {"a comment", "a # b", "a", "a b"},
    };
    EACH_ROW (row, rows)
        if (score(row->pattern, row->matched) < 0 || score(row->pattern, row->unmatched) >= 0)
            fail_msg("%s", row->name);
}

TEST(ranking)
{
    static const char *const best_first[] = {"хочу чаю", "хочу ~чай", "хочу ча*", "хочу *", "* чаю", "*"};
    for (size_t i = 1; i < COUNT_OF(best_first); i++)
        if (score(best_first[i - 1], "хочу чаю") <= score(best_first[i], "хочу чаю") ||
            score(best_first[i], "хочу чаю") <= 0)
            fail_msg("%s should beat %s", best_first[i - 1], best_first[i]);
    assert_float_equal(score("да", "да"), 1, 1e-6);
    assert_float_equal(score("да $weight<0.5+0.1>", "да"), 0.6, 1e-6);
    assert_float_equal(score("[не $weight<-0.25>] да", "да"), 1, 1e-6);
    assert_float_equal(score("[не $weight<-0.25>] да", "не да"), 0.75, 1e-6);
}

TEST(captures)
{
    json *tree = NULL;
    score_in(grammar_with("Size", "(маленьк*:1 | больш*:2)"), "* $Size::cup * $Size", "Дай, Большую и маленькую!",
             &tree);
    expect_text("alias", printed(json_pointer(tree, "/children/0")),
                "{\"tag\":\"cup\",\"pattern\":\"Size\",\"text\":\"Большую\",\"words\":[\"большую\"],"
                "\"startPos\":2,\"endPos\":2,\"children\":[],\"value\":\"2\"}");
    expect_text("second", json_text(json_pointer(tree, "/children/1/value")), "1");
}

TEST(faults)
{
    static const char *const rows[][2] = {
        {"(a|b", "lacks a closing )"},     {"a]", "closes nothing"},
        {"$Siz", "did you mean Size"},     {"@nothing", "neither in nlu.json"},
        {"$regex<a{2,1}>", "not a valid"}, {"$regex<(a>", "not closed"},
        {"$weight<x>", "must be like"},    {"$entity<None>", "no dictionary"},
        {"$Size", "refers to itself"},     {"", "empty"},
        {"$morph<xyz>", "part of speech"}, {"{a b c d e f g h i j k l m}", "at most 12"},
    };
    EACH_ROW (row, rows) {
        struct grammar *grammar = grammar_with("Size", "a [$Size]");
        grammar_compile(grammar, (*row)[0], (struct place){"test.sc", 1});
        expect_error((*row)[0], grammar->errors, (*row)[1]);
    }
    struct grammar *grammar = grammar_new(arena, NULL);
    grammar_compile(grammar, repeated("(", 100000), (struct place){0});
    expect_error("nesting", grammar->errors, "deep");
}

/* A matcher that backtracks would never finish these. score_in fails if the allowance of work runs out. */
TEST(nothing_is_exponential)
{
    const char *words = text_format(arena, "b %s", repeated("a ", 60));
    assert_true(score(text_format(arena, "%s b", repeated("* [a] ", 60)), words) < 0);
    assert_true(score("* $repeat<$repeat<(a|a a)>> b", words) < 0);
    assert_true(score("{a * a * a * a * a * a * a * a * a * a * a * (a b)}", words) < 0);
    assert_true(score(text_format(arena, "* %s a b %s", repeated("{[a] ", 40), repeated("} ", 40)), words) < 0);
    struct grammar *grammar = grammar_with("P0", "[a]:1");
    for (int i = 1; i <= 30; i++) {
        struct definition *definition = ARENA_NEW(arena, struct definition);
        definition->text = text_format(arena, "$P%d $P%d", i - 1, i - 1);
        map_put(grammar->definitions, text_format(arena, "P%d", i), definition);
    }
    json *tree = NULL;
    assert_true(score_in(grammar, "b $P30", words, &tree) > 0);
}

TEST(a_hard_regex_gives_up)
{
    /* The second finishes at each word, but the words add up. */
    const char *const rows[][2] = {{"* $regex<(a| |a )+\\1[b-c]>", repeated("a ", 200)},
                                   {"* $regex<(?:\\w+ ?){1,8}\\w[#%]>", repeated("abcd ", 1900)}};
    EACH_ROW (row, rows) {
        struct grammar *grammar = grammar_new(arena, NULL);
        const struct pattern *pattern = grammar_compile(grammar, (*row)[0], (struct place){0});
        struct matcher *matcher = matcher_new(message_new(arena, slice_of((*row)[1])), grammar);
        struct match match;
        assert_false(matcher_run(matcher, pattern, &match));
        assert_true(matcher_gave_up(matcher));
    }
}

/* Writes a random pattern, and the regular expression that means the same over "a b c ". */
static void invent(unsigned depth, struct buffer *pattern, struct buffer *regex)
{
    unsigned kind = random_below(depth ? 7 : 3);
    if (kind < 3) {
        char letter = (char)('a' + random_below(3));
        buffer_format(pattern, kind ? " %c " : " (* [%c]) ", letter);
        buffer_format(regex, kind ? "%c " : "(?:. )*(?:%c )?", letter);
        return;
    }
    struct buffer patterns[2] = {{arena}, {arena}}, regexes[2] = {{arena}, {arena}};
    for (int i = 0; i < 2; i++)
        invent(depth - 1, &patterns[i], &regexes[i]);
    const char *left = regexes[0].data, *right = regexes[1].data;
    buffer_format(pattern, "%c%s%c%s%c", "(([{"[kind - 3], patterns[0].data, " |/ "[kind - 3], patterns[1].data,
                  "))]}"[kind - 3]);
    if (kind == 6)
        buffer_format(regex, "(?:%s%s|%s%s)", left, right, right, left);
    else
        buffer_format(regex, "(?:%s%s%s)%s", left, kind == 3 ? "" : "|", right, kind == 5 ? "?" : "");
}

TEST(agrees_with_regular_expressions)
{
    for (int round = 0; round < 1500; round++) {
        struct buffer pattern = {arena}, regex_text = {arena}, text = {arena};
        invent(3, &pattern, &regex_text);
        for (unsigned count = random_below(6); count--;)
            buffer_format(&text, "%c ", 'a' + random_below(3));
        const struct regex *regex;
        expect_success("regex", regex_compile(arena, slice_of(text_format(arena, "^%s$", regex_text.data)), &regex));
        if ((score(pattern.data, buffer_text(&text)) >= 0) != (regex_search(regex, buffer_slice(&text)) == REGEX_MATCH))
            fail_msg("[%s] against [%s]", pattern.data, buffer_text(&text));
    }
}

RUN_TESTS(cmocka_unit_test(elements), cmocka_unit_test(ranking), cmocka_unit_test(captures), cmocka_unit_test(faults),
          cmocka_unit_test(nothing_is_exponential), cmocka_unit_test(a_hard_regex_gives_up),
          cmocka_unit_test(agrees_with_regular_expressions))
