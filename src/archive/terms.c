#include "archive/terms.h"

#include "base/buffer.h"
#include "base/stemmer.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <utf8proc.h>

enum {
    BITS_PER_CHARACTER = 5,
    MAX_WORD_BYTES = 64,
    MIN_PHONE_DIGITS = 7,
    NATIONAL_DIGITS = 10,
    MAX_PHONE_DIGITS = 32, /* of a run, which may hold two numbers */
    LAST_DIGITS = 4,       /* by which people quote a number */
};

/* What a term is a digest of. */
enum term_kind { WORD = 'w', PHONE_END = 'e', SHORT_PHONE = 's', FACET = 'f' };

struct term_maker {
    struct arena *arena;
    unsigned char key[crypto_shorthash_KEYBYTES];
    struct stemmer *stemmer;
    struct occurrences found;
    struct buffer input;
};

struct term_maker *term_maker_new(struct arena *arena, const char *workspace)
{
    struct term_maker *maker = ARENA_NEW(arena, struct term_maker);
    *maker = (struct term_maker){.arena = arena, .stemmer = stemmer_new(arena), .input.arena = arena};
    crypto_generichash(maker->key, sizeof maker->key, (const unsigned char *)workspace, strlen(workspace), NULL, 0);
    return maker;
}

static uint64_t digest(struct term_maker *maker, enum term_kind kind, struct slice text)
{
    unsigned char bytes[crypto_shorthash_BYTES];
    buffer_truncate(&maker->input, 0);
    buffer_add_byte(&maker->input, (char)kind);
    buffer_add(&maker->input, text);
    crypto_shorthash(bytes, (const unsigned char *)maker->input.data, maker->input.length, maker->key);
    uint64_t term = 0;
    for (size_t i = 0; i < sizeof bytes; i++)
        term = term << 8 | bytes[i];
    return term >> (64 - TERM_CHARACTERS * BITS_PER_CHARACTER);
}

uint64_t term_of_facet(struct term_maker *maker, const char *name, const char *value)
{
    return digest(maker, FACET, slice_of(text_format(maker->arena, "%s=%s", name, value)));
}

/* Spares most texts the copy: the usual combining marks start with this byte. */
static struct slice compose(struct arena *arena, struct slice text)
{
    return memchr(text.data, 0xcc, text.length) ? text_compose(arena, text) : text;
}

struct scanner {
    struct slice text;
    size_t offset, size; /* of the character */
    int32_t character;   /* 0 at the end */
};

static void advance(struct scanner *scanner)
{
    size_t end = scanner->offset += scanner->size;
    bool is_over = end == scanner->text.length;
    int32_t character = text_take_character(scanner->text, &end);
    scanner->size = is_over ? 0 : end - scanner->offset;
    scanner->character = is_over ? 0 : character > 0 ? character : ' ';
}

static bool is_digit(int32_t character)
{
    return character >= '0' && character <= '9';
}

static bool is_letter(int32_t character)
{
    utf8proc_category_t category = utf8proc_category(character);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND && !is_digit(character);
}

static bool is_phone_punctuation(int32_t character)
{
    utf8proc_category_t category = utf8proc_category(character);
    return category == UTF8PROC_CATEGORY_PD || category == UTF8PROC_CATEGORY_ZS || character == '(' ||
           character == ')' || character == '.';
}

/* A word in lower case; or a run of digits in groups, as in 8 (916) 123-45-67. */
struct token {
    size_t start, end;
    char bytes[MAX_WORD_BYTES + 4];
    size_t length, group_count;
    struct digit_group {
        struct slice digits;
        size_t start, end;
    } groups[MAX_PHONE_DIGITS];
};

static void read_word(struct scanner *scanner, struct token *token)
{
    enum { STRESS_MARK = 0x301 };
    for (; is_letter(scanner->character); advance(scanner)) {
        int32_t lower = utf8proc_tolower(scanner->character);
        if (token->length < MAX_WORD_BYTES && lower != STRESS_MARK)
            token->length +=
                utf8proc_encode_char(lower == L'ё' ? L'е' : lower, (uint8_t *)token->bytes + token->length);
    }
    token->end = scanner->offset;
}

static void read_digits(struct scanner *scanner, struct token *token)
{
    enum { MAX_GAP = 3 };
    while (is_digit(scanner->character) && token->length < MAX_PHONE_DIGITS) {
        struct digit_group *group = &token->groups[token->group_count++];
        *group = (struct digit_group){{token->bytes + token->length}, scanner->offset};
        for (; is_digit(scanner->character); advance(scanner))
            if (token->length < MAX_WORD_BYTES) {
                token->bytes[token->length++] = (char)scanner->character;
                group->digits.length++;
            }
        token->end = group->end = scanner->offset;
        for (int gap = 0; gap < MAX_GAP && is_phone_punctuation(scanner->character); gap++)
            advance(scanner);
    }
}

static bool next_token(struct scanner *scanner, struct token *token)
{
    token->length = token->group_count = 0;
    while (!token->length && scanner->character) {
        token->start = scanner->offset;
        if (is_digit(scanner->character))
            read_digits(scanner, token);
        else if (is_letter(scanner->character))
            read_word(scanner, token);
        else
            advance(scanner);
    }
    return token->length;
}

static struct scanner scan(struct slice text)
{
    struct scanner scanner = {text};
    advance(&scanner);
    return scanner;
}

static struct slice last(struct slice digits, size_t count)
{
    count = MIN(count, digits.length);
    return (struct slice){digits.data + digits.length - count, count};
}

/* Without the 0 that most countries dial first, or the 80 of Belarus. Russia's 8 falls outside the national digits. */
static struct slice without_trunk_prefix(struct slice digits)
{
    if (digits.length == NATIONAL_DIGITS + 1 && !memcmp(digits.data, "80", 2))
        return last(digits, digits.length - 2);
    return digits.length > MIN_PHONE_DIGITS + 1 && *digits.data == '0' ? last(digits, digits.length - 1) : digits;
}

static void note(struct term_maker *maker, enum term_kind kind, struct slice text, size_t start, size_t end)
{
    LIST_PUSH(maker->arena, maker->found.list, (struct occurrence){digest(maker, kind, text), start, end});
}

/* Another number may follow a phone number at once, so any group may be its last. */
static void note_digits(struct term_maker *maker, const struct token *token)
{
    struct slice digits = {token->bytes};
    for (const struct digit_group *group = token->groups; group < token->groups + token->group_count; group++) {
        note(maker, WORD, group->digits, group->start, group->end);
        digits.length += group->digits.length;
        if (digits.length >= MIN_PHONE_DIGITS)
            note(maker, PHONE_END, last(digits, NATIONAL_DIGITS), token->start, group->end);
    }
    if (digits.length < MIN_PHONE_DIGITS)
        return;
    for (size_t count = MIN_PHONE_DIGITS; count < MIN(digits.length, NATIONAL_DIGITS); count++)
        note(maker, PHONE_END, last(digits, count), token->start, token->end);
    note(maker, WORD, last(digits, LAST_DIGITS), token->start, token->end);
    if (without_trunk_prefix(digits).length < MIN(digits.length, NATIONAL_DIGITS))
        note(maker, SHORT_PHONE, without_trunk_prefix(digits), token->start, token->end);
}

const struct occurrences *terms_in_text(struct term_maker *maker, struct slice text)
{
    maker->found.text = compose(maker->arena, text);
    maker->found.list.count = 0;
    struct token token;
    for (struct scanner scanner = scan(maker->found.text); next_token(&scanner, &token);)
        if (token.group_count)
            note_digits(maker, &token);
        else
            note(maker, WORD, stemmer_stem(maker->stemmer, (struct slice){token.bytes, token.length}), token.start,
                 token.end);
    return &maker->found;
}

static void allow(struct term_maker *maker, struct terms *group, enum term_kind kind, struct slice text)
{
    uint64_t term = digest(maker, kind, text);
    LIST_EACH (present, group->list)
        if (*present == term)
            return;
    LIST_PUSH(maker->arena, group->list, term);
}

/* The stem of Иванова is иванов, but that of Иванов is иван. So a step more and a step less are looked for too. */
static struct terms forms_of_word(struct term_maker *maker, struct slice word)
{
    enum { MIN_STEM_BYTES = 6 };
    struct terms forms = {0};
    struct slice once = slice_of(slice_copy(maker->arena, stemmer_stem(maker->stemmer, word)));
    allow(maker, &forms, WORD, once);
    allow(maker, &forms, WORD, word);
    struct slice twice = stemmer_stem(maker->stemmer, once);
    if ((unsigned char)*word.data >= 0x80 && twice.length >= MIN_STEM_BYTES)
        allow(maker, &forms, WORD, twice);
    return forms;
}

static struct terms forms_of_phone(struct term_maker *maker, struct slice digits)
{
    struct terms forms = {0};
    digits = without_trunk_prefix(digits);
    allow(maker, &forms, PHONE_END, last(digits, NATIONAL_DIGITS));
    if (digits.length > NATIONAL_DIGITS) {
        allow(maker, &forms, SHORT_PHONE, last(digits, NATIONAL_DIGITS - 1));
        allow(maker, &forms, SHORT_PHONE, last(digits, NATIONAL_DIGITS - 2));
    }
    return forms;
}

/* Long groups, as in "10234 10235", may be a phone number or numbers of their own. Short ones are only the first. */
static void ask_for_digits(struct term_maker *maker, const struct token *token, struct query_terms *query)
{
    struct slice digits = {token->bytes, token->length};
    bool may_be_phone = digits.length >= MIN_PHONE_DIGITS, is_phone = false;
    for (size_t i = 0; i < token->group_count; i++)
        is_phone |= may_be_phone && token->groups[i].digits.length < LAST_DIGITS;
    for (size_t i = 0; i < (is_phone ? 1 : token->group_count); i++) {
        struct terms forms = may_be_phone ? forms_of_phone(maker, digits) : (struct terms){0};
        if (!is_phone)
            allow(maker, &forms, WORD, token->groups[i].digits);
        LIST_PUSH(maker->arena, query->groups, forms);
    }
}

struct query_terms terms_of_query(struct term_maker *maker, struct slice text)
{
    struct query_terms query = {0};
    struct token token;
    for (struct scanner scanner = scan(compose(maker->arena, text)); next_token(&scanner, &token);)
        if (token.group_count)
            ask_for_digits(maker, &token, &query);
        else
            LIST_PUSH(maker->arena, query.groups, forms_of_word(maker, (struct slice){token.bytes, token.length}));
    return query;
}

static char *put_term(char *out, uint64_t term)
{
    for (int i = TERM_CHARACTERS; i-- > 0; term >>= BITS_PER_CHARACTER)
        out[i] = "0123456789abcdefghijklmnopqrstuv"[term % (1 << BITS_PER_CHARACTER)];
    return out;
}

const char *term_write(struct arena *arena, uint64_t term)
{
    return put_term(arena_alloc(arena, TERM_CHARACTERS + 1), term);
}

static int compare_terms(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

const char *terms_write(struct arena *arena, struct terms *terms)
{
    char *text = arena_alloc(arena, terms->list.count * (TERM_CHARACTERS + 1) + 1), *end = text;
    if (terms->list.count)
        qsort(terms->list.items, terms->list.count, sizeof(uint64_t), compare_terms);
    LIST_EACH (term, terms->list)
        if (term == terms->list.items || *term != term[-1]) {
            put_term(end, *term)[TERM_CHARACTERS] = ' ';
            end += TERM_CHARACTERS + 1;
        }
    return text;
}

void terms_read(struct arena *arena, const char *text, struct terms *out)
{
    for (size_t left = strlen(text); left > TERM_CHARACTERS; left -= TERM_CHARACTERS + 1, text += TERM_CHARACTERS + 1)
        LIST_PUSH(arena, out->list, strtoull(text, NULL, 1 << BITS_PER_CHARACTER));
}
