#include "search/term_index.h"

#include "base/stemmer.h"
#include "search/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { WEIGHT_STEPS = 10, MAX_QUERY_TERMS = 128, MAX_SLIPS = 3, SHORTEST_MISTYPED = 5, RARE_CODE_ENTRIES = 20 };

static const float saturation = 1.2F, length_effect = 0.75F, slip_weight = 0.7F, code_bonus = 2;

/* A word as it was written is a key too, which spares stemming it again and lets a slip find it. */
enum key_kind { KEY_TERM, KEY_WRITTEN };

/* Twenty-four bits of a term or of an entry, and eight of a weight. */
typedef uint32_t posting;

struct postings {
    posting *items;
    size_t count, capacity;
};

struct term_index {
    struct search_options options;
    uint64_t *keys; /* open addressing; 0 is free */
    uint32_t *terms;
    size_t key_count, capacity, term_count;
    uint32_t *starts;         /* of each term's postings, and their end */
    struct postings postings; /* until it is finished, those of each entry in turn */
    size_t entry_count;

    /* While it is being filled. */
    struct arena *scratch;
    struct stemmer *stemmer;
    LIST(uint32_t) entry_ends;
    LIST(uint32_t) last_postings; /* of each term, plus one */
    size_t entry_start;
    float field_weight;
};

static uint64_t key_of(struct slice text, enum key_kind kind)
{
    uint64_t hash = 14695981039346656037U + kind;
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)text.data[i]) * 1099511628211U;
    return (hash ^ (hash >> 32)) | 1ULL << 63;
}

static size_t slot_of(const struct term_index *index, uint64_t key)
{
    size_t slot = key & (index->capacity - 1);
    while (index->keys[slot] && index->keys[slot] != key)
        slot = (slot + 1) & (index->capacity - 1);
    return slot;
}

static bool find_term(const struct term_index *index, uint64_t key, uint32_t *term)
{
    size_t slot = slot_of(index, key);
    *term = index->terms[slot];
    return index->keys[slot];
}

static void grow_keys(struct term_index *index)
{
    uint64_t *keys = index->keys;
    uint32_t *terms = index->terms;
    size_t capacity = index->capacity;
    index->capacity = MAX(capacity * 2, 256);
    index->keys = memory_zeroed(index->capacity * sizeof *keys);
    index->terms = memory_zeroed(index->capacity * sizeof *terms);
    for (size_t i = 0; i < capacity; i++) {
        size_t slot = slot_of(index, keys[i]);
        index->keys[slot] = keys[i];
        index->terms[slot] = terms[i];
    }
    free(keys);
    free(terms);
}

static void put_key(struct term_index *index, uint64_t key, uint32_t term)
{
    if (++index->key_count * 3 > index->capacity * 2)
        grow_keys(index);
    size_t slot = slot_of(index, key);
    index->keys[slot] = key;
    index->terms[slot] = term;
}

static void free_index(void *data)
{
    struct term_index *index = data;
    free(index->keys);
    free(index->terms);
    free(index->starts);
    free(index->postings.items);
    arena_free(index->scratch);
}

struct term_index *term_index_new(struct arena *arena, const struct search_options *options)
{
    struct term_index *index = ARENA_NEW(arena, struct term_index);
    *index = (struct term_index){.options = *options, .scratch = arena_new()};
    index->stemmer = stemmer_new(index->scratch);
    grow_keys(index);
    arena_on_free(arena, free_index, index);
    return index;
}

static struct slice term_text(const struct term_index *index, struct stemmer *stemmer, struct slice word,
                              enum word_kind kind)
{
    if (kind != WORD_LETTERS)
        return word;
    struct slice stem = stemmer_stem(stemmer, word);
    return index->options.common_form ? index->options.common_form(stem) : stem;
}

/* Filling */

static void add_posting(struct term_index *index, uint32_t term)
{
    struct postings *postings = &index->postings;
    uint32_t *last = &index->last_postings.items[term];
    if (*last <= index->entry_start) {
        if (postings->count == postings->capacity) {
            postings->capacity = MAX(postings->capacity * 2, 1024);
            postings->items = memory_resize(postings->items, postings->capacity * sizeof(posting));
        }
        postings->items[postings->count++] = term << 8;
        *last = postings->count;
    }
    posting *own = &postings->items[*last - 1];
    *own = term << 8 | MIN((*own & 0xFF) + (uint32_t)lrintf(index->field_weight * WEIGHT_STEPS), 0xFF);
}

static void add_word(void *data, struct slice word, enum word_kind kind)
{
    struct term_index *index = data;
    uint64_t written = key_of(word, kind == WORD_LETTERS ? KEY_WRITTEN : KEY_TERM);
    uint32_t term;
    if (!find_term(index, written, &term)) {
        uint64_t key = key_of(term_text(index, index->stemmer, word, kind), KEY_TERM);
        if (!find_term(index, key, &term)) {
            if (index->term_count == SEARCH_MAX_ENTRIES)
                return;
            put_key(index, key, term = index->term_count++);
            LIST_PUSH(index->scratch, index->last_postings, 0);
        }
        if (key != written)
            put_key(index, written, term);
    }
    add_posting(index, term);
}

void term_index_add(struct term_index *index, const struct search_field *fields, size_t count)
{
    const struct word_listener listener = {
        .on_word = add_word, .user = index, .splits_names = index->options.splits_names};
    index->entry_start = index->postings.count;
    for (size_t i = 0; i < count; i++) {
        index->field_weight = fields[i].weight;
        words_split(fields[i].text, &listener);
    }
    LIST_PUSH(index->scratch, index->entry_ends, index->postings.count);
    index->entry_count++;
}

static float weigh(const posting *items, size_t count)
{
    size_t steps = 0;
    for (size_t i = 0; i < count; i++)
        steps += items[i] & 0xFF;
    return (float)steps / WEIGHT_STEPS;
}

/* Sorts the postings by term, each with what it will add to a score. */
void term_index_finish(struct term_index *index)
{
    const struct postings by_entry = index->postings;
    uint32_t *starts = index->starts = memory_zeroed((index->term_count + 2) * sizeof *starts);
    for (size_t i = 0; i < by_entry.count; i++)
        starts[(by_entry.items[i] >> 8) + 2]++;
    for (size_t term = 0; term < index->term_count; term++)
        starts[term + 2] += starts[term + 1];
    posting *sorted = index->postings.items = memory_zeroed((by_entry.count + 1) * sizeof(posting));
    float usual_length = weigh(by_entry.items, by_entry.count) / (float)MAX(index->entry_count, 1);
    for (size_t entry = 0, at = 0; entry < index->entry_count && by_entry.count; entry++) {
        size_t end = index->entry_ends.items[entry];
        float length = 1 - length_effect + (length_effect * weigh(by_entry.items + at, end - at) / usual_length);
        for (; at < end; at++) {
            float weight = (float)(by_entry.items[at] & 0xFF) / WEIGHT_STEPS;
            uint32_t impact = lrintf(0xFF * weight / (weight + (saturation * length)));
            sorted[starts[(by_entry.items[at] >> 8) + 1]++] = entry << 8 | MAX(impact, 1);
        }
    }
    free(by_entry.items);
    arena_free(index->scratch);
    index->scratch = NULL;
}

/* Searching */

struct query {
    const struct term_index *index;
    struct stemmer *stemmer;
    struct {
        uint32_t term;
        float weight, bonus;
    } terms[MAX_QUERY_TERMS];
    size_t count;
    float whole; /* the rarity of all its words, known or not */

    enum key_kind slip_kind;
    size_t slips; /* found for the present word */
};

static size_t count_entries(const struct term_index *index, uint32_t term)
{
    return index->starts[term + 1] - index->starts[term];
}

static float rarity(const struct term_index *index, size_t entries)
{
    return logf(1 + (((float)(index->entry_count - entries) + 0.5F) / ((float)entries + 0.5F)));
}

/* False for one that it has already. */
static bool want_term(struct query *query, uint32_t term, float share, float bonus)
{
    for (size_t i = 0; i < query->count; i++)
        if (query->terms[i].term == term)
            return false;
    if (query->count == MAX_QUERY_TERMS)
        return false;
    query->terms[query->count].term = term;
    query->terms[query->count].weight = share * rarity(query->index, count_entries(query->index, term));
    query->terms[query->count++].bonus = bonus;
    return true;
}

static void try_slip(void *data, struct slice slip)
{
    struct query *query = data;
    uint32_t term;
    if (query->slips < MAX_SLIPS && find_term(query->index, key_of(slip, query->slip_kind), &term) &&
        !word_is_filler(slip))
        query->slips += want_term(query, term, slip_weight, 0);
}

static void want_slips(struct query *query, struct slice word, enum key_kind kind)
{
    query->slip_kind = kind;
    if (!query->slips && text_count_characters(word) >= SHORTEST_MISTYPED)
        word_each_slip(word, try_slip, query);
}

static void want_word(void *data, struct slice word, enum word_kind kind)
{
    struct query *query = data;
    const struct term_index *index = query->index;
    if (word_is_filler(word) || query->count == MAX_QUERY_TERMS)
        return;
    struct slice text = term_text(index, query->stemmer, word, kind);
    uint32_t term;
    if (find_term(index, key_of(text, KEY_TERM), &term)) {
        size_t entries = count_entries(index, term);
        if (want_term(query, term, 1, kind == WORD_CODE && entries <= RARE_CODE_ENTRIES ? code_bonus : 0))
            query->whole += rarity(index, entries);
        return;
    }
    query->whole += rarity(index, 0);
    query->slips = 0;
    if (kind == WORD_LETTERS) {
        want_slips(query, word, KEY_WRITTEN);
        want_slips(query, text, KEY_TERM);
    }
}

void term_index_score(const struct term_index *index, struct slice text, float *coverage)
{
    struct arena *scratch = arena_new();
    struct query query = {.index = index, .stemmer = stemmer_new(scratch)};
    words_split(text, &(struct word_listener){
                          .on_word = want_word, .user = &query, .splits_names = index->options.splits_names});
    for (size_t i = 0; i < query.count; i++) {
        float step = query.terms[i].weight / query.whole * (saturation + 1) / 0xFF, bonus = query.terms[i].bonus;
        const posting *end = index->postings.items + index->starts[query.terms[i].term + 1];
        for (const posting *at = index->postings.items + index->starts[query.terms[i].term]; at < end; at++)
            coverage[*at >> 8] += (step * (float)(*at & 0xFF)) + bonus;
    }
    arena_free(scratch);
}
