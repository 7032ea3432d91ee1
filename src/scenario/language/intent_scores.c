#include "scenario/language/intent_scores.h"

#include "base/token.h"
#include "embedding/local.h"
#include "scenario/pattern/learner.h"

#include <math.h>
#include <string.h>

/* So much evidence scores 0.2, which is the default threshold; a phrase itself has the most. */
static const float least_evidence = 0.3F, most_evidence = 1.3F, least_score = 0.2F;
static const float same_words = 0.99F, close_words = 0.5F;

/* A class of its own, which draws the messages that are near the intents only by being short, or no words at all. */
static const char *const nothing_in_particular[] = {"asdf",
                                                    "qwerty zxcv",
                                                    "blah blah",
                                                    "the wall is green",
                                                    "a stone lay by the road",
                                                    "elephants have long trunks",
                                                    "фывапролд",
                                                    "ываыва",
                                                    "абракадабра",
                                                    "бла бла",
                                                    "стол",
                                                    "зелёная трава",
                                                    "камень лежал у дороги",
                                                    "у слона длинный хобот",
                                                    "мама мыла раму",
                                                    "кто написал эту книгу",
                                                    "почему небо голубое"};

struct training {
    struct classifier words;
    LIST(size_t) labels; /* the intents' numbers, and one more for none of them */
    struct learner *learner;
};

static bool is_learnt(const struct intent *intent)
{
    return !intent->is_example && intent->phrase_count;
}

/* The most phrases of one intent at which all fit. */
static size_t find_share(const struct program *program)
{
    size_t count = COUNT_OF(nothing_in_particular);
    for (size_t share = 0;; share++) {
        size_t added = 0; /* at a share of 0, their names */
        LIST_EACH (intent, program->intents)
            added += is_learnt(intent) && intent->phrase_count >= share;
        if (!added || (count += added) > LEARNER_MAX_PHRASES)
            return share ? share - 1 : 0;
    }
}

/* "/order/CancelNow" says "order Cancel Now". */
static const char *name_as_phrase(struct arena *arena, const char *path)
{
    struct buffer phrase = {.arena = arena};
    for (const char *at = path + 1; *at; at++) {
        if (*at >= 'A' && *at <= 'Z' && at[-1] >= 'a' && at[-1] <= 'z')
            buffer_add_byte(&phrase, ' ');
        buffer_add_byte(&phrase, strchr("/_-", *at) ? ' ' : *at);
    }
    return buffer_text(&phrase);
}

static void add_phrase(struct arena *arena, struct program *program, json *texts, size_t label, const char *text)
{
    json_push(arena, texts, json_new_text(arena, text));
    classifier_add(program->arena, &program->training->words, slice_of(text));
    LIST_PUSH(program->arena, program->training->labels, label);
}

json *intents_plan_training(struct arena *arena, struct program *program)
{
    json *texts = json_new_array(arena);
    size_t share = find_share(program);
    program->training = ARENA_NEW(program->arena, struct training);
    LIST_EACH (intent, program->intents) {
        size_t label = intent - program->intents.items,
               count = intent->phrase_count < share ? intent->phrase_count : share;
        if (!is_learnt(intent) || !share)
            continue;
        add_phrase(arena, program, texts, label, name_as_phrase(arena, intent->path));
        for (size_t i = 0; i < count; i++)
            add_phrase(arena, program, texts, label, intent->phrases.items[i * intent->phrase_count / count]);
    }
    for (size_t i = 0; json_count(texts) && i < COUNT_OF(nothing_in_particular); i++)
        add_phrase(arena, program, texts, program->intents.count, nothing_in_particular[i]);
    classifier_finish(&program->training->words);
    return texts;
}

static bool read_vector(struct arena *arena, const json *encoded, struct slice *vector)
{
    return base64_decode(arena, json_slice(encoded), BASE64_STANDARD, vector) &&
           vector_width(*vector) == LOCAL_EMBEDDING_WIDTH;
}

void intents_train(struct program *program, const json *texts, const json *vectors)
{
    struct training *training = program->training;
    if (json_count(vectors) != json_count(texts))
        return;
    struct learner *learner = learner_new(program->arena, json_count(texts), program->intents.count + 1);
    struct json_cursor encoded = json_begin(vectors);
    JSON_EACH (text, texts) {
        struct slice vector;
        if (!json_next(&encoded) || !read_vector(program->arena, encoded.value, &vector))
            return;
        struct arena *scratch = arena_new();
        learner_add(learner, training->labels.items[text.index], vector,
                    classifier_score(&training->words, message_new(scratch, json_slice(text.value))));
        arena_free(scratch);
    }
    training->learner = learner;
    json_set_boolean(program->arena, program->manifest, "isTrained", true);
}

static float *score_by_words(const struct program *program, struct message *message)
{
    const float *of_phrases = classifier_score(&program->classifier, message);
    float *scores = ARENA_ARRAY(message->arena, float, program->intents.count);
    for (size_t i = 0; i < program->intents.count; i++)
        for (size_t j = 0; j < program->intents.items[i].phrase_count; j++)
            scores[i] = fmaxf(scores[i], of_phrases[program->intents.items[i].first_phrase + j]);
    return scores;
}

/*
 * The votes choose the winner, and its nearest phrase says how sure that is. The others get their share of its score,
 * since the winner may have no state in this context.
 */
const float *intents_score(const struct program *program, struct message *message, const json *encoded)
{
    float *scores = score_by_words(program, message);
    const struct training *training = program->training;
    struct slice vector;
    if (!training || !training->learner || !read_vector(message->arena, encoded, &vector))
        return scores;
    struct verdict verdict =
        learner_judge(message->arena, training->learner, vector, classifier_score(&training->words, message));
    size_t none = program->intents.count, winner = none;
    verdict.votes[none] /= 2; /* it wins only by far, as its phrases were not written for this project */
    for (size_t i = 0; i < none; i++)
        winner = is_learnt(&program->intents.items[i]) && verdict.votes[i] > verdict.votes[winner] ? i : winner;
    float sureness = least_score + ((1 - least_score) * (verdict.evidence[winner] - least_evidence) /
                                    (most_evidence - least_evidence));
    float best =
        winner == none ? 0 : fminf(fmaxf(sureness, scores[winner] >= close_words ? scores[winner] : 0), same_words);
    for (size_t i = 0; i < none; i++) {
        if (!is_learnt(&program->intents.items[i]) || scores[i] > same_words)
            continue;
        float by_words = scores[i] < close_words ? 0 : winner == none ? scores[i] : fminf(scores[i], best * same_words);
        scores[i] = fmaxf(by_words, best > 0 ? best * verdict.votes[i] / verdict.votes[winner] : 0);
    }
    return scores;
}
