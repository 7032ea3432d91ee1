#include "scenario/language/select.h"

#include "scenario/language/intent_scores.h"
#include "scenario/pattern/match.h"

#include <stdlib.h>

enum { OUT_OF_REACH = -1, MAX_INTENTS = 10 };

static const double DEFAULT_THRESHOLD = 0.2;

struct context {
    const struct state *state;
    const struct state *ancestors[PROGRAM_MAX_DEPTH + 1]; /* by depth; NULL above a modal one */
};

struct candidate {
    const struct rule *rule;
    const struct intent *intent;
    int distance;
    size_t order;
    struct match match;
};

struct candidates {
    LIST(struct candidate) list;
};

/* A modal state holds only while it is itself the context, or its answer could never lead out. A theme always holds. */
static struct context context_at(const struct program *program, const char *path)
{
    struct context context = {map_get(program->states, path)};
    context.state = context.state ? context.state : map_get(program->states, "/");
    for (const struct state *state = context.state; state; state = state->parent) {
        context.ancestors[state->depth] = state;
        if (state->is_modal && (state == context.state || !state->description))
            break;
    }
    return context;
}

static int distance_to(const struct context *context, const struct rule *rule)
{
    if (rule->is_global && context->ancestors[0])
        return context->state->depth;
    bool is_active = rule->is_only_for_source ? rule->source == context->state
                                              : context->ancestors[rule->source->depth] == rule->source;
    return is_active ? (int)(context->state->depth - rule->source->depth) : OUT_OF_REACH;
}

static double nearness(int distance)
{
    return distance <= 0 ? 1 : distance == 1 ? 0.8 : 0.6;
}

static int compare(const void *left_item, const void *right_item)
{
    const struct candidate *left = left_item, *right = right_item;
    if (left->intent && left->intent->is_example != right->intent->is_example)
        return left->intent->is_example ? -1 : 1;
    if (left->match.score != right->match.score)
        return left->match.score > right->match.score ? -1 : 1;
    if (left->distance != right->distance)
        return left->distance - right->distance;
    return left->order < right->order ? -1 : 1;
}

static void rank(struct candidates *candidates)
{
    if (candidates->list.count)
        qsort(candidates->list.items, candidates->list.count, sizeof(struct candidate), compare);
}

static json *describe_rule(struct arena *arena, const struct rule *rule, int distance)
{
    json *result = json_new_object(arena);
    if (rule) {
        json_set_text(arena, result, "clazz", rule->target->path);
        json_set_integer(arena, result, "distance", distance);
        json_set_text(arena, result, "pattern", rule->pattern ? rule->text : NULL);
    }
    return result;
}

static json *describe(struct message *message, const struct candidate *candidate)
{
    json *result = describe_rule(message->arena, candidate->rule, candidate->distance);
    json_set(message->arena, result, "score", json_new_number(message->arena, candidate->match.score));
    json_set(message->arena, result, "tree", match_tree(message, candidate->match.trail));
    return result;
}

json *select_by_pattern(const struct program *program, struct message *message, const char *context_path, size_t limit)
{
    struct arena *arena = message->arena;
    struct context context = context_at(program, context_path);
    struct matcher *matcher = matcher_new(message, program->grammar);
    struct candidates candidates = {0};
    struct sieve *sieve = matcher_sieve(matcher);
    LIST_EACH (rule, program->pattern_rules.list) {
        if (!sieve_passes_key(sieve, &rule->key))
            continue;
        struct candidate candidate = {rule, .distance = distance_to(&context, rule), .order = candidates.list.count};
        if (candidate.distance == OUT_OF_REACH || !matcher_run(matcher, rule->pattern, &candidate.match))
            continue;
        candidate.match.score *= nearness(candidate.distance);
        LIST_PUSH(arena, candidates.list, candidate);
    }
    rank(&candidates);
    json *results = json_new_array(arena);
    struct map *seen = map_new(arena);
    LIST_EACH (candidate, candidates.list)
        if (json_count(results) < limit && !map_put(seen, candidate->rule->target->path, candidate))
            json_push(arena, results, describe(message, candidate));
    return matcher_gave_up(matcher) ? NULL : results;
}

static bool is_for(const struct rule *rule, enum rule_kind kind, const char *name)
{
    if (rule->kind != RULE_INTENT_GROUP)
        return rule->kind == kind && text_equal(rule->text, name);
    size_t length = text_equal(rule->text, "/") ? 0 : slice_of(rule->text).length;
    return kind == RULE_INTENT && text_starts_with(name, rule->text) && (!name[length] || name[length] == '/');
}

static struct candidate find_nearest(const struct program *program, const struct context *context, enum rule_kind kind,
                                     const char *name)
{
    struct candidate best = {0};
    LIST_EACH (rule, program->named_rules.list) {
        int distance = is_for(rule, kind, name) ? distance_to(context, rule) : OUT_OF_REACH;
        if (distance == OUT_OF_REACH)
            continue;
        bool is_more_exact = best.rule && best.rule->kind == RULE_INTENT_GROUP && rule->kind == RULE_INTENT;
        if (!best.rule || distance < best.distance || (distance == best.distance && is_more_exact))
            best = (struct candidate){rule, .distance = distance};
    }
    return best;
}

json *select_by_name(struct arena *arena, const struct program *program, enum rule_kind kind, const char *name,
                     const char *context_path)
{
    struct context context = context_at(program, context_path);
    struct candidate nearest = find_nearest(program, &context, kind, name);
    return nearest.rule ? describe_rule(arena, nearest.rule, nearest.distance) : NULL;
}

static double threshold(const struct program *program, const char *key)
{
    const json *value = json_get(json_pointer(program->config, "/nlp/intentNoMatchThresholds"), key);
    return json_is_number(value) ? json_number(value) : DEFAULT_THRESHOLD;
}

json *select_by_intent(const struct program *program, struct message *message, const char *context_path,
                       const json *vector)
{
    struct arena *arena = message->arena;
    struct context context = context_at(program, context_path);
    struct matcher *matcher = matcher_new(message, program->grammar);
    const float *scores = intents_score(program, message, vector);
    double for_phrases = threshold(program, "phrases"), for_patterns = threshold(program, "patterns");
    struct candidates candidates = {0};
    LIST_EACH (intent, program->intents) {
        float score = scores[intent - program->intents.items];
        struct match best = {.score = score >= for_phrases ? score : 0}, match;
        LIST_EACH (pattern, intent->patterns)
            if (matcher_run(matcher, *pattern, &match) && match.score >= for_patterns && match.score >= best.score)
                best = match;
        if (best.score <= 0)
            continue;
        struct candidate candidate = find_nearest(program, &context, RULE_INTENT, intent->path);
        candidate = (struct candidate){candidate.rule, intent, candidate.distance, candidates.list.count, best};
        candidate.match.score *= nearness(candidate.distance);
        LIST_PUSH(arena, candidates.list, candidate);
    }
    rank(&candidates);
    json *results = json_new_array(arena);
    size_t counts[2] = {0};
    LIST_EACH (candidate, candidates.list) {
        if (++counts[candidate->rule != NULL] > MAX_INTENTS)
            continue;
        json *result = json_push(arena, results, describe(message, candidate));
        json_set_text(arena, result, "intent", candidate->intent->path);
        json_set_boolean(arena, result, "isExample", candidate->intent->is_example);
    }
    return matcher_gave_up(matcher) ? NULL : results;
}

struct error *select_among(const struct program *program, struct message *message, const json *patterns, json **out)
{
    struct arena *arena = message->arena;
    struct grammar *grammar = grammar_new(arena, program->grammar);
    const struct pattern **compiled = ARENA_ARRAY(arena, const struct pattern *, json_count(patterns));
    JSON_EACH (text, patterns)
        compiled[text.index] = grammar_compile(grammar, json_to_text(arena, text.value).data, (struct place){0});
    if (grammar->errors)
        return grammar->errors;
    struct matcher *matcher = matcher_new(message, grammar);
    struct candidate best = {0}, candidate = {0};
    const json *best_text = NULL;
    JSON_EACH (text, patterns) {
        if (matcher_run(matcher, compiled[text.index], &candidate.match) &&
            (!best_text || candidate.match.score > best.match.score)) {
            best = candidate;
            best_text = text.value;
        }
    }
    *out = best_text ? describe(message, &best) : NULL;
    if (*out)
        json_set(arena, *out, "pattern", best_text);
    return matcher_gave_up(matcher) ? error_new(arena, ERROR_TOO_LARGE, "the text is too long for these patterns")
                                    : NULL;
}
