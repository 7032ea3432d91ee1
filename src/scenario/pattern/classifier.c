#include "scenario/pattern/classifier.h"

#include <ctype.h>
#include <math.h>

enum { RUN_LETTERS = 3 };

/* Runs of letters catch typing errors and related words. Together they weigh as much as the word itself. */
static void add_runs(struct arena *arena, const struct token *token, struct postings *features)
{
    const char *word = token->word.data;
    for (size_t start = 0; start < token->word.length; start++) {
        if ((word[start] & 0xC0) == 0x80)
            continue;
        uint64_t hash = word_hash_add(WORD_HASH_START, start ? '-' : '^');
        unsigned letters = 0;
        for (size_t i = start; word[i] && (letters += (word[i] & 0xC0) != 0x80) <= RUN_LETTERS; i++)
            hash = word_hash_add(hash, word[i]);
        if (letters >= RUN_LETTERS)
            LIST_PUSH(arena, features->list,
                      (struct posting){hash, .weight = 1 / sqrtf(token->letters - RUN_LETTERS + 1)});
    }
}

/* Each feature once, in the message's arena. */
static struct postings features_of(struct message *message)
{
    struct postings all = {0}, unique = {0};
    for (size_t i = 0; i < message->tokens.count; i++) {
        if (message->tokens.items[i].is_punctuation)
            continue;
        const struct forms *forms = message_forms(message, i);
        uint64_t key = forms->is_known ? word_hash(slice_of(forms->lemma)) : forms->stem;
        LIST_PUSH(message->arena, all.list, (struct posting){key, .weight = 1});
        /* An example with one number stands for any other. */
        if (isdigit((unsigned char)*forms->lemma))
            LIST_PUSH(message->arena, all.list, (struct posting){word_hash(slice_of("#")), .weight = 2});
        add_runs(message->arena, &message->tokens.items[i], &all);
    }
    postings_sort(&all);
    LIST_EACH (feature, all.list)
        if (feature == all.list.items || feature->key != feature[-1].key)
            LIST_PUSH(message->arena, unique.list, *feature);
    return unique;
}

static float rarity(const struct classifier *classifier, size_t phrases_with_it)
{
    return 1 + logf((1.0F + classifier->phrase_count) / (1.0F + phrases_with_it));
}

unsigned classifier_add(struct arena *arena, struct classifier *classifier, struct slice phrase)
{
    struct arena *scratch = arena_new();
    struct postings features = features_of(message_new(scratch, phrase));
    LIST_EACH (feature, features.list)
        LIST_PUSH(arena, classifier->features.list,
                  (struct posting){feature->key, classifier->phrase_count, feature->weight});
    arena_free(scratch);
    return classifier->phrase_count++;
}

void classifier_finish(struct classifier *classifier)
{
    struct arena *scratch = arena_new();
    float *squares = ARENA_ARRAY(scratch, float, classifier->phrase_count);
    postings_sort(&classifier->features);
    for (size_t i = 0; i < classifier->features.list.count;) {
        struct postings same = postings_find(&classifier->features, classifier->features.list.items[i].key);
        LIST_EACH (posting, same.list) {
            posting->weight *= rarity(classifier, same.list.count);
            squares[posting->phrase] += posting->weight * posting->weight;
        }
        i += same.list.count;
    }
    LIST_EACH (posting, classifier->features.list)
        posting->weight /= sqrtf(squares[posting->phrase]);
    arena_free(scratch);
}

const float *classifier_score(const struct classifier *classifier, struct message *message)
{
    float *scores = ARENA_ARRAY(message->arena, float, classifier->phrase_count), square = 0;
    struct postings features = features_of(message);
    LIST_EACH (feature, features.list) {
        struct postings same = postings_find(&classifier->features, feature->key);
        float weight = feature->weight * rarity(classifier, same.list.count);
        square += weight * weight;
        LIST_EACH (posting, same.list)
            scores[posting->phrase] += weight * posting->weight;
    }
    for (unsigned i = 0; square > 0 && i < classifier->phrase_count; i++)
        scores[i] = fminf(1, scores[i] / sqrtf(square));
    return scores;
}
