#include "scenario/pattern/sieve.h"

#include <string.h>

enum { FILTER_BITS = 1 << 15 };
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

static bool has(const struct sieve *sieve, uint64_t hash)
{
    return sieve->filter[bit_of(hash) / 64] >> bit_of(hash) % 64 & 1;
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

static bool has_form(struct sieve *sieve, const struct forms *wanted)
{
    for (size_t i = 0; !sieve->has_forms && i < sieve->message->tokens.count; i++) {
        const struct forms *said = message_forms(sieve->message, i);
        note(sieve, said->stem);
        for (unsigned key = 0; key < said->key_count; key++)
            note(sieve, said->keys[key]);
    }
    sieve->has_forms = true;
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
