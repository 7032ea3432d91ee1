#include "scenario/pattern/learner.h"

#include "embedding/local.h"

#include <math.h>

static const float sharpness = 2, words_share = 0.12F, smoothing = 0.15F, words_evidence = 0.3F;

struct learner {
    size_t count, class_count;
    size_t *labels;
    struct slice *vectors;
    float *factor; /* the Cholesky factor of the kernel's matrix: a triangle, row by row */
};

struct learner *learner_new(struct arena *arena, size_t phrase_count, size_t class_count)
{
    struct learner *learner = ARENA_NEW(arena, struct learner);
    *learner = (struct learner){.class_count = class_count,
                                .labels = ARENA_ARRAY(arena, size_t, phrase_count),
                                .vectors = ARENA_ARRAY(arena, struct slice, phrase_count),
                                .factor = ARENA_ARRAY(arena, float, phrase_count *(phrase_count + 1) / 2)};
    return learner;
}

static float *row_of(const struct learner *learner, size_t row)
{
    return learner->factor + (row * (row + 1) / 2);
}

static float nearness(struct slice one, struct slice other)
{
    return (vector_cosine(one, other) - LOCAL_EMBEDDING_UNRELATED) / (1 - LOCAL_EMBEDDING_UNRELATED);
}

static float kernel(float meaning, float words)
{
    return ((1 - words_share) * expf(sharpness * (meaning - 1))) + (words_share * words);
}

/* Separate sums let the compiler use vector instructions. */
static float dot(const float *left, const float *right, size_t count)
{
    enum { LANES = 8 };
    float sums[LANES] = {0}, sum = 0;
    for (; count >= LANES; count -= LANES, left += LANES, right += LANES)
        for (size_t i = 0; i < LANES; i++)
            sums[i] += left[i] * right[i];
    for (size_t i = 0; i < LANES; i++)
        sum += sums[i] + (i < count ? left[i] * right[i] : 0);
    return sum;
}

static void solve_forwards(const struct learner *learner, float *values)
{
    for (size_t i = 0; i < learner->count; i++)
        values[i] = (values[i] - dot(row_of(learner, i), values, i)) / row_of(learner, i)[i];
}

static void solve_backwards(const struct learner *learner, float *values)
{
    for (size_t i = learner->count; i-- > 0;) {
        const float *row = row_of(learner, i);
        float solved = values[i] /= row[i];
        for (size_t j = 0; j < i; j++)
            values[j] -= row[j] * solved;
    }
}

void learner_add(struct learner *learner, size_t label, struct slice vector, word_likeness words)
{
    size_t place = learner->count;
    float *row = row_of(learner, place);
    for (size_t i = 0; i < place; i++)
        row[i] = kernel(nearness(vector, learner->vectors[i]), words[i]);
    solve_forwards(learner, row);
    row[place] = sqrtf(fmaxf(kernel(1, 1) + smoothing - dot(row, row, place), smoothing));
    learner->labels[place] = label;
    learner->vectors[learner->count++] = vector;
}

struct verdict learner_judge(struct arena *arena, const struct learner *learner, struct slice vector,
                             word_likeness words)
{
    struct verdict verdict = {.votes = ARENA_ARRAY(arena, float, learner->class_count),
                              .evidence = ARENA_ARRAY(arena, float, learner->class_count)};
    float *weights = ARENA_ARRAY(arena, float, learner->count);
    for (size_t i = 0; i < learner->count; i++) {
        float meaning = nearness(vector, learner->vectors[i]), *evidence = &verdict.evidence[learner->labels[i]];
        weights[i] = kernel(meaning, words[i]);
        *evidence = fmaxf(*evidence, meaning + (words_evidence * words[i]));
    }
    solve_forwards(learner, weights);
    solve_backwards(learner, weights);
    for (size_t i = 0; i < learner->count; i++)
        verdict.votes[learner->labels[i]] += weights[i];
    return verdict;
}
