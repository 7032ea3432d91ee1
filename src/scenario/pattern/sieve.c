#include "scenario/pattern/sieve.h"

#include <string.h>

enum { FILTER_BITS = 1 << 15, MAX_KEY_STEPS = 200 };
enum verdict { UNTRIED, PASSES, FAILS };

struct sieve {
    struct message *message;
    struct buffer words;
    bool has_forms;
    uint8_t *verdicts;                 /* by id, so that a named pattern is tried once */
    uint64_t filter[FILTER_BITS / 64]; /* hashes of the words' prefixes and forms */
};

static unsigned bit_of(uint64_t hash)
{
    return (hash ^ hash >> 32) % FILTER_BITS;
}

static void note(struct sieve *sieve, uint64_t hash)
{
    sieve->filter[bit_of(hash) / 64] |= 1ULL << bit_of(hash) % 64;
}

static bool has_bit(const struct sieve *sieve, unsigned bit)
{
    return sieve->filter[bit / 64] >> bit % 64 & 1;
}

static bool has(const struct sieve *sieve, uint64_t hash)
{
    return has_bit(sieve, bit_of(hash));
}

struct sieve *sieve_new(struct message *message, const struct grammar *grammar)
{
    struct sieve *sieve = ARENA_NEW(message->arena, struct sieve);
    sieve->message = message;
    sieve->words.arena = message->arena;
    sieve->verdicts = arena_alloc(message->arena, grammar->pattern_count);
    LIST_EACH (token, message->tokens) {
        uint64_t hash = WORD_HASH_START;
        for (size_t i = 0; i < token->word.length; i++)
            note(sieve, hash = word_hash_add(hash, token->word.data[i]));
        buffer_join(&sieve->words, " ", token->word.data);
    }
    return sieve;
}

static void note_forms(struct sieve *sieve)
{
    for (size_t i = 0; !sieve->has_forms && i < sieve->message->tokens.count; i++) {
        const struct forms *said = message_forms(sieve->message, i);
        note(sieve, said->stem);
        for (unsigned key = 0; key < said->key_count; key++)
            note(sieve, said->keys[key]);
    }
    sieve->has_forms = true;
}

static bool has_form(struct sieve *sieve, const struct forms *wanted)
{
    note_forms(sieve);
    for (unsigned key = 0; key < forms_wanted_keys(wanted); key++)
        if (has(sieve, wanted->keys[key]))
            return true;
    return has(sieve, wanted->stem);
}

static bool judge(struct sieve *sieve, const struct pattern *pattern)
{
    if (pattern->kind == PATTERN_SUFFIX || pattern->kind == PATTERN_INFIX)
        return strstr(buffer_text(&sieve->words), pattern->word.data);
    if (pattern->kind == PATTERN_LEMMA)
        return has_form(sieve, pattern->forms);
    bool needs_one = pattern->kind == PATTERN_CHOICE;
    if (pattern->is_optional)
        return true;
    LIST_EACH (part, pattern->parts)
        if (sieve_passes(sieve, *part) == needs_one)
            return needs_one;
    return !needs_one;
}

bool sieve_passes(struct sieve *sieve, const struct pattern *pattern)
{
    if (pattern->kind == PATTERN_WORD || pattern->kind == PATTERN_PREFIX)
        return has(sieve, pattern->hash);
    if (sieve->verdicts[pattern->id] == UNTRIED)
        sieve->verdicts[pattern->id] = judge(sieve, pattern) ? PASSES : FAILS;
    return sieve->verdicts[pattern->id] == PASSES;
}

static bool add_word(struct sieve_need *need, uint64_t hash)
{
    if (need->count == SIEVE_KEY_WORDS)
        return false;
    need->bits[need->count++] = bit_of(hash);
    return true;
}

/* Adds words of which the pattern needs one. False if it needs none, or they are too many. */
static bool add_words(struct sieve_need *need, const struct pattern *pattern, unsigned *steps)
{
    if (++*steps > MAX_KEY_STEPS || pattern->is_optional)
        return false;
    if (pattern->kind == PATTERN_WORD || pattern->kind == PATTERN_PREFIX)
        return add_word(need, pattern->hash);
    if (pattern->kind == PATTERN_LEMMA) {
        need->has_lemma = true;
        for (unsigned key = 0; key < forms_wanted_keys(pattern->forms); key++)
            add_word(need, pattern->forms->keys[key]);
        return add_word(need, pattern->forms->stem);
    }
    /* A choice needs the words of all its parts, and anything else those of any one. */
    bool needs_all = pattern->kind == PATTERN_CHOICE;
    LIST_EACH (part, pattern->parts) {
        struct sieve_need wider = *need;
        bool was_added = add_words(&wider, *part, steps);
        *need = was_added ? wider : *need;
        if (was_added != needs_all)
            return was_added;
    }
    return needs_all;
}

static void add_needs(struct sieve_key *key, const struct pattern *pattern, unsigned *steps)
{
    struct sieve_need need = {0};
    if (key->count == SIEVE_KEY_NEEDS || ++*steps > MAX_KEY_STEPS)
        return;
    if (pattern->parts.count && pattern->kind != PATTERN_CHOICE)
        LIST_EACH (part, pattern->parts)
            add_needs(key, *part, steps);
    else if (add_words(&need, pattern, steps))
        key->needs[key->count++] = need;
}

struct sieve_key sieve_key_of(const struct pattern *pattern)
{
    struct sieve_key key = {0};
    add_needs(&key, pattern, &(unsigned){0});
    return key;
}

bool sieve_passes_key(struct sieve *sieve, const struct sieve_key *key)
{
    for (const struct sieve_need *need = key->needs; need < key->needs + key->count; need++) {
        if (need->has_lemma)
            note_forms(sieve);
        bool is_met = false;
        for (unsigned i = 0; i < need->count; i++)
            is_met |= has_bit(sieve, need->bits[i]);
        if (!is_met)
            return false;
    }
    return true;
}
