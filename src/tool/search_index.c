#include "tool/search_index.h"

#include "base/stemmer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { MAX_WORD_BYTES = 64, MAX_TEXT_BYTES = 2000 };

static const float name_weight = 3, summary_weight = 2, details_weight = 0.5F, parameter_weight = 0.2F;

struct term {
    const char *stem;
    float weight;
};

struct search_entry {
    LIST(struct term) terms; /* sorted, each once */
    float length;
};

struct splitter {
    struct arena *arena;
    struct stemmer *stemmer;
    struct search_entry *entry;
};

/* One API says "retrieve" and the next "get". These are stems; each row counts as its first. */
static const char *const synonyms[][8] = {
    {"get", "retriev", "fetch", "show", "read", "view"},
    {"creat", "add", "new", "make"},
    {"updat", "chang", "edit", "modifi", "patch"},
    {"delet", "remov", "eras", "destroy"},
    {"search", "find", "lookup"},
    {"получ", "показа", "покаж", "узна"},
    {"созда", "добав"},
    {"измен", "обнов", "редактирова"},
    {"удал", "убра"},
    {"поиск", "найт", "найд", "иска"},
};

static const char filler_words[] =
    " a an the of to for in on at by with from and or is are be it its this that my me i "
    "в на с по для и или из к о у ";

static const char *common_form(const char *stem)
{
    for (size_t row = 0; row < COUNT_OF(synonyms); row++)
        for (size_t i = 1; i < COUNT_OF(synonyms[row]) && synonyms[row][i]; i++)
            if (*stem == *synonyms[row][i] && text_equal(stem, synonyms[row][i]))
                return synonyms[row][0];
    return NULL;
}

static void add_word(struct splitter *splitter, struct slice word, float weight)
{
    if (text_has_word(filler_words, word))
        return;
    const char *stem = slice_copy(splitter->arena, stemmer_stem(splitter->stemmer, word));
    LIST_PUSH(splitter->arena, splitter->entry->terms, (struct term){stem, weight});
    if (common_form(stem))
        LIST_PUSH(splitter->arena, splitter->entry->terms, (struct term){common_form(stem), weight / 2});
    splitter->entry->length += weight;
}

/* Words end at anything but a letter or a digit, and inside getOrder and HTTPServer. */
static void add_text(struct splitter *splitter, struct slice text, float weight)
{
    text = text_shorten(text, MAX_TEXT_BYTES);
    char word[MAX_WORD_BYTES + 8];
    size_t length = 0;
    bool was_upper = false;
    for (size_t offset = 0; offset <= text.length;) {
        int32_t character = text_take_character(text, &offset);
        utf8proc_category_t category = utf8proc_category(character);
        bool is_upper = category == UTF8PROC_CATEGORY_LU;
        bool is_in_word = (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND);
        bool starts_word = is_upper && (!was_upper || utf8proc_islower(text_take_character(text, &(size_t){offset})));
        if (length && (!is_in_word || starts_word)) {
            add_word(splitter, (struct slice){word, length}, weight);
            length = 0;
        }
        if (is_in_word && length < MAX_WORD_BYTES)
            length += utf8proc_encode_char(utf8proc_tolower(character), (uint8_t *)word + length);
        was_upper = is_upper;
    }
}

static int compare_terms(const void *left, const void *right)
{
    return strcmp(((const struct term *)left)->stem, ((const struct term *)right)->stem);
}

static struct splitter begin_entry(void)
{
    struct arena *scratch = arena_new();
    return (struct splitter){scratch, stemmer_new(scratch), ARENA_NEW(scratch, struct search_entry)};
}

static const struct search_entry *finish_entry(struct arena *arena, struct splitter *splitter)
{
    struct search_entry *found = splitter->entry, *entry = ARENA_NEW(arena, struct search_entry);
    entry->length = found->length;
    entry->terms.items = ARENA_ARRAY(arena, struct term, found->terms.count);
    if (found->terms.count)
        qsort(found->terms.items, found->terms.count, sizeof(struct term), compare_terms);
    LIST_EACH (term, found->terms) {
        if (term == found->terms.items || compare_terms(term, term - 1))
            entry->terms.items[entry->terms.count++].stem = text_copy(arena, term->stem);
        entry->terms.items[entry->terms.count - 1].weight += term->weight;
    }
    arena_free(splitter->arena);
    return entry;
}

const struct search_entry *search_entry_new(struct arena *arena, const struct signature *signature)
{
    struct splitter splitter = begin_entry();
    const char *description = signature->description ? signature->description : "";
    size_t summary_length = strcspn(description, ".\n");
    add_text(&splitter, slice_of(signature->name), name_weight);
    add_text(&splitter, (struct slice){description, summary_length}, summary_weight);
    add_text(&splitter, slice_of(description + summary_length), details_weight);
    JSON_EACH (parameter, json_get(signature->parameters, "properties"))
        add_text(&splitter, slice_of(parameter.key), parameter_weight);
    return finish_entry(arena, &splitter);
}

struct match {
    struct function *function;
    double score;
    size_t place;
};

static double weight_of(const struct function *function, const struct term *wanted)
{
    const struct search_entry *entry = function->search_entry;
    const struct term *term = bsearch(wanted, entry->terms.items, entry->terms.count, sizeof *term, compare_terms);
    return term ? term->weight : 0;
}

/* Okapi BM25, for one word of the query. */
static void score_term(struct match *matches, size_t count, const struct term *term, double mean_length)
{
    const double saturation = 2, length_effect = 0.5;
    double holders = 0;
    for (size_t i = 0; i < count; i++)
        holders += weight_of(matches[i].function, term) > 0;
    double rarity = log(1 + ((double)count - holders + 0.5) / (holders + 0.5));
    for (size_t i = 0; i < count; i++) {
        double weight = weight_of(matches[i].function, term);
        double length = 1 - length_effect + length_effect * matches[i].function->search_entry->length / mean_length;
        matches[i].score += fmin(term->weight, 1) * rarity * weight / (weight + saturation * length);
    }
}

static int compare_matches(const void *left, const void *right)
{
    const struct match *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

struct functions search_rank(struct arena *arena, const struct functions *functions, const char *query, size_t limit)
{
    size_t count = functions->list.count;
    struct match *matches = ARENA_ARRAY(arena, struct match, count);
    double total_length = 1;
    for (size_t i = 0; i < count; i++) {
        struct function *function = functions->list.items[i];
        matches[i] = (struct match){function, text_equal(query, function->signature.name) ? INFINITY : 0, i};
        total_length += function->search_entry->length;
    }
    struct splitter splitter = begin_entry();
    add_text(&splitter, slice_of(query), 1);
    const struct search_entry *wanted = finish_entry(arena, &splitter);
    LIST_EACH (term, wanted->terms)
        score_term(matches, count, term, total_length / (double)count);
    qsort(matches, count, sizeof *matches, compare_matches);
    struct functions best = {0};
    for (size_t i = 0; i < count && i < limit && matches[i].score > 0; i++)
        LIST_PUSH(arena, best.list, matches[i].function);
    return best;
}
