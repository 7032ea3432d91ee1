#include "scenario/pattern/dictionary.h"

void dictionary_add(struct arena *arena, struct dictionary *dictionary, struct slice text, const json *value)
{
    struct arena *scratch = arena_new();
    struct message *message = message_new(scratch, text);
    struct synonym synonym = {.value = value};
    synonym.words.items = ARENA_ARRAY(arena, struct forms, message->tokens.count);
    for (size_t i = 0; i < message->tokens.count; i++)
        if (!message->tokens.items[i].is_punctuation)
            synonym.words.items[synonym.words.count++] = *message_forms(message, i);
    arena_free(scratch);
    if (!synonym.words.count)
        return;
    const struct forms *first = synonym.words.items;
    unsigned number = dictionary->synonyms.count;
    for (unsigned i = 0; i < forms_wanted_keys(first); i++)
        LIST_PUSH(arena, dictionary->by_first_word.list, (struct posting){first->keys[i], number});
    LIST_PUSH(arena, dictionary->by_first_word.list, (struct posting){first->stem, number});
    LIST_PUSH(arena, dictionary->synonyms, synonym);
}

void dictionary_finish(struct dictionary *dictionary)
{
    postings_sort(&dictionary->by_first_word);
}

static bool continues(const struct dictionary *dictionary, const struct synonym *synonym, struct message *message,
                      struct dictionary_hit *hit)
{
    LIST_EACH (wanted, synonym->words) {
        while (hit->end < message->tokens.count && message->tokens.items[hit->end].is_punctuation)
            hit->end++;
        if (hit->end == message->tokens.count)
            return false;
        const struct forms *said = message_forms(message, hit->end++);
        if (said->keys[0] == wanted->keys[0])
            continue;
        if (dictionary->is_exact || !forms_match(wanted, said))
            return false;
        hit->inflected_words++;
    }
    return true;
}

void dictionary_find(const struct dictionary *dictionary, struct message *message, size_t start,
                     void (*visit)(void *user, const struct dictionary_hit *hit), void *user)
{
    const struct forms *first = message_forms(message, start);
    for (unsigned i = 0; i <= first->key_count; i++) {
        struct postings found =
            postings_find(&dictionary->by_first_word, i < first->key_count ? first->keys[i] : first->stem);
        LIST_EACH (posting, found.list) {
            const struct synonym *synonym = &dictionary->synonyms.items[posting->phrase];
            struct dictionary_hit hit = {.end = start, .value = synonym->value};
            if (continues(dictionary, synonym, message, &hit))
                visit(user, &hit);
        }
    }
}
