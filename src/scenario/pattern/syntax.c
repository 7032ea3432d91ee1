/* From a pattern's text to its tree. */
#include "scenario/pattern/pattern.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"
#define WORD_ENDS SPACES "()[]{}|/:"

struct reader {
    struct grammar *grammar;
    struct arena *arena;
    const char *at;
    struct place place;
    struct error *error;
};

static const struct pattern *read_choice(struct reader *reader, char closer);

/* Keeps the first fault, and stops the reading. */
[[gnu::format(printf, 2, 3)]] static struct pattern *fail(struct reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!reader->error)
        reader->error = error_new(reader->arena, ERROR_INVALID, "%s", text_vformat(reader->arena, format, arguments));
    va_end(arguments);
    reader->at = "";
    return pattern_new(reader->grammar, PATTERN_CHOICE);
}

/* Skips spaces and comments. */
static char peek(struct reader *reader)
{
    reader->at += strspn(reader->at, SPACES);
    while (text_starts_with(reader->at, "# ")) {
        reader->at += strcspn(reader->at, "\n");
        reader->at += strspn(reader->at, SPACES);
    }
    return *reader->at;
}

static char *take(struct reader *reader, size_t length)
{
    reader->at += length;
    return slice_copy(reader->arena, (struct slice){reader->at - length, length});
}

static size_t name_length(const char *text, const char *also)
{
    size_t length = 0;
    while (text[length] && (isalnum((unsigned char)text[length]) || text[length] & 0x80 || strchr(also, text[length])))
        length++;
    return length;
}

static const struct pattern *simplify(const struct pattern *pattern)
{
    return pattern->parts.count == 1 && !pattern->is_optional && !pattern->has_gaps ? pattern->parts.items[0] : pattern;
}

static const struct pattern *make_regex(struct reader *reader, const char *text, bool ignores_case)
{
    struct pattern *pattern = pattern_new(reader->grammar, PATTERN_REGEX);
    const struct error *error = span_regex_compile(reader->arena, text, ignores_case, &pattern->regex);
    return error ? fail(reader, "<%s> is %s", text, error->message) : pattern;
}

/* "при*ет" */
static const struct pattern *make_wildcard(struct reader *reader, const char *text)
{
    struct buffer regex = {.arena = reader->arena};
    for (; *text; text++)
        buffer_format(&regex, "%s%c", *text == '*' ? "\\w" : ispunct((unsigned char)*text) ? "\\" : "", *text);
    return make_regex(reader, buffer_text(&regex), true);
}

static const struct pattern *make_leaf(struct reader *reader, struct message *words, size_t index,
                                       enum pattern_kind kind)
{
    const struct token *token = &words->tokens.items[index];
    struct pattern *leaf = pattern_new(reader->grammar, kind);
    if (kind == PATTERN_LEMMA) {
        leaf->forms = message_forms(words, index);
    } else {
        leaf->hash = token->hash;
        leaf->word = token->word;
        leaf->letters = token->letters;
    }
    return leaf;
}

/* One written word may be several tokens, as "пин-код*" is. Punctuation counts only where there is nothing else. */
static const struct pattern *make_words(struct reader *reader, const char *text)
{
    bool is_lemma = *text == '~' && text[1], opens = *text == '*', continues = !is_lemma && text_ends_with(text, "*");
    struct slice bare = slice_of(text + (is_lemma ? 1 : strspn(text, "*")));
    while (bare.length && bare.data[bare.length - 1] == '*')
        bare.length--;
    if (!bare.length)
        return pattern_new(reader->grammar, PATTERN_ANYTHING);
    if (memchr(bare.data, '*', bare.length))
        return make_wildcard(reader, text);
    struct message *words = message_new(reader->arena, bare);
    size_t wanted = 0, taken = 0;
    LIST_EACH (token, words->tokens)
        wanted += !token->is_punctuation;
    struct pattern *sequence = pattern_new(reader->grammar, PATTERN_SEQUENCE);
    for (size_t i = 0; i < words->tokens.count; i++) {
        if (wanted && words->tokens.items[i].is_punctuation)
            continue;
        bool has_head = opens && !taken, has_tail = ++taken == wanted && continues;
        enum pattern_kind kind = has_head   ? (has_tail ? PATTERN_INFIX : PATTERN_SUFFIX)
                                 : has_tail ? PATTERN_PREFIX
                                 : is_lemma ? PATTERN_LEMMA
                                            : PATTERN_WORD;
        pattern_add(reader->grammar, sequence, make_leaf(reader, words, i, kind));
    }
    return simplify(sequence);
}

static const struct pattern *read_words(struct reader *reader)
{
    struct buffer text = {.arena = reader->arena};
    do {
        reader->at += *reader->at == '\\' && reader->at[1];
        buffer_add_byte(&text, *reader->at++);
    } while (*reader->at && !strchr(WORD_ENDS, *reader->at) &&
             !(*reader->at == '$' && name_length(reader->at + 1, "_")) &&
             !(*reader->at == '@' && text.data[text.length - 1] == '*'));
    return make_words(reader, text.data);
}

/* What stands between < and >. In a regular expression, a > inside brackets belongs to it. */
static const char *read_argument(struct reader *reader, const char *name)
{
    int depth = 0;
    bool is_in_class = false;
    for (const char *at = ++reader->at; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '[' || *at == ']')
            is_in_class = *at == '[';
        else if (!is_in_class && (*at == '(' || *at == ')'))
            depth += *at == '(' ? 1 : -1;
        else if (text_equal(name, "repeat") && (*at == '<' || (*at == '>' && depth > 0)))
            depth += *at == '<' ? 1 : -1;
        else if (*at == '>' && !is_in_class && depth <= 0) {
            const char *argument = take(reader, at - reader->at);
            reader->at++;
            return argument;
        }
    }
    fail(reader, "$%s< is not closed by >, or a bracket inside it is not closed", name);
    return "";
}

static const struct pattern *capture(struct reader *reader, const char *name, const struct pattern *body)
{
    struct pattern *pattern = pattern_new(reader->grammar, PATTERN_CAPTURE);
    pattern->name = name;
    pattern->tag = name + (*name == '@');
    if (text_starts_with(reader->at, "::")) {
        reader->at += 2;
        pattern->tag = take(reader, name_length(reader->at, "_"));
    }
    pattern_add(reader->grammar, pattern, body);
    return pattern;
}

static const struct pattern *make_weight(struct reader *reader, const char *text)
{
    struct pattern *weight = pattern_new(reader->grammar, PATTERN_WEIGHT);
    struct buffer compact = {.arena = reader->arena};
    for (const char *at = text; *at; at++)
        if (*at != ' ')
            buffer_add_byte(&compact, *at);
    char *rest = buffer_text(&compact);
    weight->scale = *rest == '+' || *rest == '-' ? 1 : strtof(rest, &rest);
    weight->bonus = strtof(rest, &rest);
    return *rest || !compact.length ? fail(reader, "$weight<%s> must be like <2>, <+0.1> or <0.5-0.1>", text) : weight;
}

static const struct pattern *make_class(struct reader *reader, const char *text)
{
    struct pattern *pattern = pattern_new(reader->grammar, PATTERN_CLASS);
    struct buffer unchecked = {.arena = reader->arena};
    char *rest = text_copy(reader->arena, text);
    for (const char *tag; (tag = strtok_r(rest, " ,", &rest));) {
        if (word_class_find(tag))
            pattern->class = word_class_find(tag);
        else
            buffer_join(&unchecked, ", ", tag);
    }
    if (!pattern->class)
        return fail(reader, "$morph<%s> is not supported: it needs a part of speech, such as NOUN, VERB or ADJF", text);
    if (unchecked.length)
        error_append(&reader->grammar->advice,
                     place_errors(error_new(reader->arena, ERROR_INVALID,
                                            "$morph checks only the part of speech, not %s", unchecked.data),
                                  reader->place));
    return pattern;
}

static const struct pattern *read_function(struct reader *reader, const char *name)
{
    const char *argument = read_argument(reader, name);
    if (text_equal(name, "regex") || text_equal(name, "regexp") || text_equal(name, "regexp_i"))
        return make_regex(reader, argument, text_equal(name, "regexp_i"));
    if (text_equal(name, "weight"))
        return make_weight(reader, argument);
    if (text_equal(name, "morph"))
        return make_class(reader, argument);
    if (text_equal(name, "repeat")) {
        struct pattern *repeat = pattern_new(reader->grammar, PATTERN_REPEAT);
        pattern_add(reader->grammar, repeat, grammar_compile(reader->grammar, argument, reader->place));
        return repeat;
    }
    if (!text_equal(name, "entity"))
        return fail(reader, "$%s<…> is not supported", name);
    struct pattern *pattern = pattern_new(reader->grammar, PATTERN_DICTIONARY);
    pattern->dictionary = map_get(reader->grammar->dictionaries, argument);
    return pattern->dictionary
               ? capture(reader, argument, pattern)
               : fail(reader, "there is no dictionary %s; require a .csv file with that name", argument);
}

static void suggest(void *suggestion, const char *name, [[maybe_unused]] void *definition)
{
    suggestion_offer(suggestion, name);
}

static const struct pattern *read_reference(struct reader *reader)
{
    bool is_entity = *reader->at == '@';
    reader->at += !is_entity;
    const char *name = take(reader, is_entity ? 1 + name_length(reader->at + 1, "_.-") : name_length(reader->at, "_"));
    if (text_starts_with(name, "regex") && reader->at[strspn(reader->at, " ")] == '<')
        reader->at += strspn(reader->at, " ");
    if (!is_entity && *reader->at == '<')
        return read_function(reader, name);
    const struct pattern *body = text_equal(name, "oneWord")           ? pattern_new(reader->grammar, PATTERN_ONE_WORD)
                                 : text_equal(name, "nonEmptyGarbage") ? pattern_new(reader->grammar, PATTERN_SOMETHING)
                                                                       : grammar_find(reader->grammar, name);
    if (body)
        return capture(reader, name, body);
    struct suggestion suggestion = {.typed = name};
    map_each(reader->grammar->definitions, suggest, &suggestion);
    const char *hint = suggestion.best ? text_format(reader->arena, "; did you mean %s?", suggestion.best) : "";
    return is_entity ? fail(reader, "the entity %s is neither in nlu.json nor a supported system entity%s", name, hint)
                     : fail(reader, "the pattern $%s is not defined%s", name, hint);
}

static const struct pattern *read_element(struct reader *reader)
{
    static const char brackets[] = "()[]{}";
    const struct pattern *element;
    if (strchr("([{", *reader->at))
        element = read_choice(reader, strchr(brackets, *reader->at++)[1]);
    else if (strchr("$@", *reader->at) && name_length(reader->at + 1, "_"))
        element = read_reference(reader);
    else
        element = read_words(reader);
    if (peek(reader) != ':')
        return element;
    const char *value = reader->at + 1 + strspn(reader->at + 1, SPACES);
    if (!strcspn(value, WORD_ENDS))
        return element;
    reader->at = value;
    return pattern_with_value(reader->grammar, element,
                              json_new_text(reader->arena, take(reader, strcspn(value, WORD_ENDS))));
}

static bool is_punctuation(const struct pattern *pattern)
{
    return pattern->kind == PATTERN_WORD && strchr(",.!?;:-\"'", *pattern->word.data);
}

static const struct pattern *read_sequence(struct reader *reader, bool is_permuted)
{
    struct pattern *sequence = pattern_new(reader->grammar, is_permuted ? PATTERN_PERMUTATION : PATTERN_SEQUENCE);
    const struct pattern *punctuation = NULL;
    while (peek(reader) && !strchr(")]}|/", *reader->at)) {
        const struct pattern *element = read_element(reader);
        if (is_punctuation(element))
            punctuation = element;
        else if (is_permuted && element->kind == PATTERN_ANYTHING)
            sequence->has_gaps = true;
        else
            pattern_add(reader->grammar, sequence, element);
    }
    bool has_words = false;
    LIST_EACH (part, sequence->parts)
        has_words |= (*part)->kind != PATTERN_ANYTHING;
    /* "* ? *" looks for the mark; in "да, конечно" it is optional. */
    if (punctuation && !has_words) {
        const struct pattern *gap = sequence->parts.count ? sequence->parts.items[0] : NULL;
        sequence->parts.count = gap ? 1 : 0;
        pattern_add(reader->grammar, sequence, punctuation);
        if (gap)
            pattern_add(reader->grammar, sequence, gap);
    }
    if (is_permuted && sequence->parts.count > PATTERN_MAX_PERMUTED)
        return fail(reader, "{…} takes at most %d elements besides *; group some in (…)", PATTERN_MAX_PERMUTED);
    return sequence->parts.count || sequence->has_gaps ? simplify(sequence) : NULL;
}

static const struct pattern *read_choice(struct reader *reader, char closer)
{
    struct pattern *choice = pattern_new(reader->grammar, PATTERN_CHOICE);
    choice->is_optional = closer == ']';
    if (++reader->grammar->nesting > PATTERN_MAX_DEPTH)
        fail(reader, "patterns nest more than %d deep", PATTERN_MAX_DEPTH);
    for (;; reader->at++) {
        const struct pattern *sequence = read_sequence(reader, closer == '}');
        if (sequence)
            pattern_add(reader->grammar, choice, sequence);
        if (*reader->at != '|' && *reader->at != '/')
            break;
    }
    reader->grammar->nesting--;
    if (*reader->at != closer)
        return closer ? fail(reader, "the pattern lacks a closing %c", closer)
                      : fail(reader, "the pattern has a %c that closes nothing", *reader->at);
    reader->at += closer != '\0';
    return choice->depth > PATTERN_MAX_DEPTH ? fail(reader, "patterns nest more than %d deep", PATTERN_MAX_DEPTH)
                                             : simplify(choice);
}

const struct pattern *grammar_compile(struct grammar *grammar, const char *text, struct place place)
{
    struct reader reader = {grammar, grammar->arena, text, place};
    const struct pattern *pattern = peek(&reader) ? read_choice(&reader, '\0') : fail(&reader, "the pattern is empty");
    error_append(&grammar->errors, place_errors(reader.error, place));
    return reader.error ? pattern_new(grammar, PATTERN_CHOICE) : pattern;
}
