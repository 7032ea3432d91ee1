#include "scenario/pattern/match.h"

#include <math.h>
#include <string.h>

enum {
    MAX_STEPS = 30 * 1000 * 1000,
    MAX_BYTES = 48 * 1024 * 1024,
    PAGE_IDS = 64,
    REGEX_STEPS = 20,
    HARD_REGEX_STEPS = MAX_STEPS / 20
};

/* Costs are in letters that the pattern leaves unexplained. The fractions only settle ties. */
static const double LEMMA_COST = 0.01, GARBAGE_COST = 0.01, CAPTURED_GARBAGE_COST = 0.009, MARK_COST = 0.0001,
                    GAP_COST = 0.000001, GUESS_COST = 0.5, TIE = 1e-9;

struct parse {
    double cost; /* INFINITY where there is none */
    float scale, bonus;
    const struct trail *trail;
};

/* The cheapest parse that ends before each token. Only low <= index < high are set. */
struct frontier {
    unsigned low, high;
    struct frontier *next_spare;
    struct parse at[];
};

/* A finished frontier, kept for every later use of a pattern at the same token. */
struct ends {
    unsigned low, high;
    struct parse at[]; /* from low on */
};

struct page {
    const struct ends ***rows;
};

struct matcher {
    struct arena *arena;
    struct message *message;
    const struct token *tokens;
    unsigned count;
    double total_cost;
    struct sieve *sieve;
    struct span_search *search;
    struct page *known; /* by a pattern's id, in pages that are made when needed, then by start */
    struct frontier *spare;
    unsigned anchor; /* a capture begins here, so no mark is to be skipped first */
    unsigned open_permutations;
    size_t steps, bytes;
};

/* One element being tried at one token. */
struct match_attempt {
    struct matcher *matcher;
    struct parse from;
    unsigned start;
    struct frontier *out;
};

static const struct parse nothing_yet = {.scale = 1};

static void advance(struct matcher *matcher, const struct pattern *pattern, const struct frontier *in,
                    struct frontier *out);

bool matcher_gave_up(const struct matcher *matcher)
{
    return matcher->steps > MAX_STEPS || matcher->bytes > MAX_BYTES;
}

static void *reserve(struct matcher *matcher, size_t size)
{
    matcher->bytes += size;
    return arena_reserve(matcher->arena, size);
}

static struct frontier *frontier_take(struct matcher *matcher)
{
    struct frontier *frontier = matcher->spare;
    if (frontier)
        matcher->spare = frontier->next_spare;
    else
        frontier = reserve(matcher, sizeof *frontier + (matcher->count + 1) * sizeof(struct parse));
    frontier->low = frontier->high = 0;
    return frontier;
}

static void frontier_give_back(struct matcher *matcher, struct frontier *frontier)
{
    frontier->next_spare = matcher->spare;
    matcher->spare = frontier;
}

/* The place for a parse of this cost, or NULL where an earlier one is as good. */
static inline struct parse *improve(struct frontier *frontier, unsigned end, double cost)
{
    if (isinf(cost))
        return NULL;
    if (frontier->low == frontier->high)
        frontier->low = frontier->high = end;
    while (frontier->low > end)
        frontier->at[--frontier->low].cost = INFINITY;
    while (frontier->high <= end)
        frontier->at[frontier->high++].cost = INFINITY;
    return cost < frontier->at[end].cost - TIE ? &frontier->at[end] : NULL;
}

static inline struct parse *offer(struct frontier *frontier, unsigned end, struct parse parse, double cost)
{
    parse.cost += cost;
    struct parse *place = improve(frontier, end, parse.cost);
    if (place)
        *place = parse;
    return place;
}

static void extend_trail(struct matcher *matcher, struct parse *parse, struct trail step)
{
    struct trail *trail = reserve(matcher, sizeof *trail);
    *trail = step;
    trail->before = parse->trail;
    parse->trail = trail;
}

static void weigh(struct parse *parse, float scale, float bonus)
{
    parse->scale *= scale;
    parse->bonus = parse->bonus * scale + bonus;
}

static double garbage_cost(const struct token *token, double word_cost)
{
    return token->is_mark ? MARK_COST * word_cost / GARBAGE_COST : token->letters + word_cost;
}

/* A * and the gaps of a permutation: one pass, since costs add up. */
static void skip_anything(struct matcher *matcher, const struct frontier *in, struct frontier *out)
{
    struct parse best = {INFINITY};
    matcher->steps += matcher->count - in->low;
    for (unsigned i = in->low; in->low < in->high && i <= matcher->count; i++) {
        if (i < in->high && in->at[i].cost < best.cost - TIE)
            best = in->at[i];
        offer(out, i, best, GAP_COST);
        if (i < matcher->count)
            best.cost += garbage_cost(&matcher->tokens[i], GARBAGE_COST);
    }
}

/* Offers the word alone, and the whole compound that it begins. */
static void offer_word(const struct match_attempt *attempt, double cost, double cost_per_letter)
{
    const struct token *tokens = attempt->matcher->tokens;
    unsigned end = tokens[attempt->start].compound_end;
    offer(attempt->out, attempt->start + 1, attempt->from, cost);
    for (unsigned i = attempt->start + 1; i < end; i++)
        cost += tokens[i].is_mark ? 0 : tokens[i].letters * cost_per_letter;
    offer(attempt->out, end, attempt->from, cost);
}

static bool has_affix(const struct pattern *pattern, struct slice word)
{
    if (word.length < pattern->word.length)
        return false;
    if (pattern->kind == PATTERN_INFIX)
        return strstr(word.data, pattern->word.data);
    size_t offset = pattern->kind == PATTERN_SUFFIX ? word.length - pattern->word.length : 0;
    return !memcmp(word.data + offset, pattern->word.data, pattern->word.length);
}

static void try_something(const struct match_attempt *attempt)
{
    struct matcher *matcher = attempt->matcher;
    /* It would rather not begin with a mark. */
    double cost = matcher->tokens[attempt->start].is_mark ? GARBAGE_COST : 0;
    matcher->steps += matcher->count - attempt->start;
    for (unsigned i = attempt->start; i < matcher->count; i++)
        offer(attempt->out, i + 1, attempt->from, cost += garbage_cost(&matcher->tokens[i], CAPTURED_GARBAGE_COST));
}

static void on_regex_end(void *data, size_t length)
{
    const struct match_attempt *attempt = data;
    struct matcher *matcher = attempt->matcher;
    size_t offset = matcher->tokens[attempt->start].start + length;
    unsigned low = attempt->start;
    for (unsigned high = matcher->count; low < high;) {
        unsigned middle = (low + high) / 2;
        if (matcher->tokens[middle].end < offset)
            low = middle + 1;
        else
            high = middle;
    }
    matcher->steps += REGEX_STEPS;
    if (low < matcher->count && matcher->tokens[low].end == offset)
        offer(attempt->out, low + 1, attempt->from, 0);
}

static void try_regex(struct match_attempt *attempt, const struct pattern *pattern)
{
    struct matcher *matcher = attempt->matcher;
    struct slice rest = message_span(matcher->message, attempt->start, matcher->count);
    matcher->search = matcher->search ? matcher->search : span_search_new(matcher->arena);
    size_t steps = span_search_run(matcher->search, pattern->regex, rest, on_regex_end, attempt);
    matcher->steps += steps ? steps : HARD_REGEX_STEPS;
}

static void on_synonym(void *data, const struct dictionary_hit *hit)
{
    const struct match_attempt *attempt = data;
    struct parse *parse = offer(attempt->out, hit->end, attempt->from, hit->inflected_words * LEMMA_COST);
    if (parse)
        extend_trail(attempt->matcher, parse, (struct trail){.value = hit->value});
}

static void try_leaf(struct match_attempt *attempt, const struct pattern *pattern)
{
    struct message *message = attempt->matcher->message;
    unsigned start = attempt->start;
    const struct token *token = &attempt->matcher->tokens[start];
    enum word_fit fit;
    switch (pattern->kind) {
    case PATTERN_WORD:
        if (token->hash == pattern->hash && slice_equal(token->word, pattern->word))
            offer(attempt->out, start + 1, attempt->from, 0);
        break;
    case PATTERN_LEMMA:
        if (forms_match(pattern->forms, message_forms(message, start)))
            offer(attempt->out, start + 1, attempt->from, LEMMA_COST);
        break;
    case PATTERN_CLASS:
        if (!token->is_mark && (fit = pattern->class(message, start)))
            offer(attempt->out, start + 1, attempt->from,
                  fit == WORD_GUESSED ? token->letters * GUESS_COST : LEMMA_COST);
        attempt->matcher->steps += REGEX_STEPS;
        break;
    case PATTERN_ONE_WORD:
        if (!token->is_punctuation)
            offer_word(attempt, garbage_cost(token, CAPTURED_GARBAGE_COST), 1);
        break;
    case PATTERN_SOMETHING:
        try_something(attempt);
        break;
    case PATTERN_REGEX:
        try_regex(attempt, pattern);
        break;
    case PATTERN_DICTIONARY:
        if (!token->is_punctuation)
            dictionary_find(pattern->dictionary, message, start, on_synonym, attempt);
        break;
    default:
        if (has_affix(pattern, token->word))
            offer_word(attempt, (token->letters - pattern->letters) * GUESS_COST, GUESS_COST);
    }
}

/* The parses of each subset of the elements, smaller subsets first. */
static void permute(struct matcher *matcher, const struct pattern *pattern, const struct frontier *in,
                    struct frontier *out)
{
    unsigned all = (1U << pattern->parts.count) - 1;
    struct frontier **subsets = (struct frontier **)reserve(matcher, (all + 1) * sizeof *subsets);
    memset((void *)subsets, 0, (all + 1) * sizeof *subsets);
    for (unsigned subset = 0; subset <= all; subset++) {
        const struct frontier *reached = subset ? subsets[subset] : in;
        if (!reached)
            continue;
        struct frontier *widened = frontier_take(matcher);
        if (pattern->has_gaps) {
            skip_anything(matcher, reached, widened);
            reached = widened;
        }
        for (unsigned i = 0; i < pattern->parts.count && reached->low < reached->high && !matcher_gave_up(matcher);
             i++) {
            unsigned larger = subset | 1U << i;
            if (larger == subset)
                continue;
            subsets[larger] = subsets[larger] ? subsets[larger] : frontier_take(matcher);
            advance(matcher, pattern->parts.items[i], reached, subsets[larger]);
        }
        for (unsigned i = reached->low; subset == all && i < reached->high; i++)
            offer(out, i, reached->at[i], 0);
        frontier_give_back(matcher, widened);
        if (subset)
            frontier_give_back(matcher, subsets[subset]);
    }
}

static const struct ends *ends_from(struct matcher *matcher, const struct pattern *pattern, unsigned start)
{
    struct page *page = &matcher->known[pattern->id / PAGE_IDS];
    page->rows = page->rows ? page->rows : ARENA_ARRAY(matcher->arena, const struct ends **, PAGE_IDS);
    const struct ends ***row = &page->rows[pattern->id % PAGE_IDS];
    if (!*row) {
        *row = ARENA_ARRAY(matcher->arena, const struct ends *, matcher->count + 1);
        matcher->bytes += (matcher->count + 1) * sizeof **row;
    }
    if ((*row)[start])
        return (*row)[start];
    struct frontier *in = frontier_take(matcher), *out = frontier_take(matcher);
    unsigned outer_anchor = matcher->anchor, outer_permutations = matcher->open_permutations;
    matcher->open_permutations = 0;
    offer(in, matcher->anchor = start, nothing_yet, 0);
    advance(matcher, pattern, in, out);
    matcher->anchor = outer_anchor;
    matcher->open_permutations = outer_permutations;
    struct ends *ends = reserve(matcher, sizeof *ends + (out->high - out->low) * sizeof(struct parse));
    *ends = (struct ends){out->low, out->high};
    memcpy(ends->at, out->at + out->low, (out->high - out->low) * sizeof(struct parse));
    frontier_give_back(matcher, in);
    frontier_give_back(matcher, out);
    return (*row)[start] = ends;
}

/* capture is NULL where the body's own captures belong to what surrounds it. */
static void try_body(const struct match_attempt *attempt, const struct pattern *body, const struct pattern *capture)
{
    const struct ends *ends = ends_from(attempt->matcher, body, attempt->start);
    attempt->matcher->steps += ends->high - ends->low;
    for (unsigned end = ends->low; end < ends->high; end++) {
        const struct parse *inner = &ends->at[end - ends->low];
        struct parse *parse = offer(attempt->out, end, attempt->from, inner->cost);
        if (!parse)
            continue;
        weigh(parse, inner->scale, inner->bonus);
        if (inner->trail || (capture && end > attempt->start))
            extend_trail(
                attempt->matcher, parse,
                (struct trail){.inner = inner->trail, .capture = capture, .start = attempt->start, .end = end});
    }
}

/* Tries an element at a token, and after each mark that it may skip there. */
static void try_from(struct matcher *matcher, const struct pattern *pattern, unsigned start, struct parse from,
                     struct frontier *out)
{
    for (struct match_attempt attempt = {matcher, from, start, out}; !matcher_gave_up(matcher); attempt.start++) {
        matcher->steps++;
        if (pattern->kind == PATTERN_PERMUTATION)
            try_body(&attempt, pattern, NULL);
        else if (pattern->parts.count)
            try_body(&attempt, pattern->parts.items[0], pattern->kind == PATTERN_CAPTURE ? pattern : NULL);
        else if (attempt.start < matcher->count)
            try_leaf(&attempt, pattern);
        if (attempt.start == matcher->count || !matcher->tokens[attempt.start].is_mark || start == matcher->anchor)
            break;
        attempt.from.cost += MARK_COST;
    }
}

static void try_from_each(struct matcher *matcher, const struct pattern *pattern, const struct frontier *in,
                          struct frontier *out)
{
    for (unsigned i = in->low; i < in->high; i++)
        if (!isinf(in->at[i].cost))
            try_from(matcher, pattern, i, in->at[i], out);
}

static void repeat(struct matcher *matcher, const struct pattern *pattern, const struct frontier *in,
                   struct frontier *out)
{
    struct frontier *reached = frontier_take(matcher);
    try_from_each(matcher, pattern, in, reached);
    for (unsigned i = reached->low; i < reached->high; i++) {
        if (!isinf(reached->at[i].cost))
            try_from(matcher, pattern, i, reached->at[i], reached);
        offer(out, i, reached->at[i], 0);
    }
    frontier_give_back(matcher, reached);
}

static void follow(struct matcher *matcher, const struct pattern *sequence, const struct frontier *in,
                   struct frontier *out)
{
    struct frontier *scratch[] = {frontier_take(matcher), frontier_take(matcher)};
    for (size_t i = 0; i < sequence->parts.count && in->low < in->high; i++) {
        struct frontier *next = i + 1 == sequence->parts.count ? out : scratch[i % 2];
        if (next != out)
            next->low = next->high = 0;
        advance(matcher, sequence->parts.items[i], in, next);
        in = next;
    }
    frontier_give_back(matcher, scratch[0]);
    frontier_give_back(matcher, scratch[1]);
}

/* For what takes no text: a weight, a value, or an optional part that is left out. */
static void stay(struct matcher *matcher, const struct pattern *pattern, const struct frontier *in,
                 struct frontier *out)
{
    for (unsigned i = in->low; i < in->high; i++) {
        struct parse *parse = offer(out, i, in->at[i], 0);
        if (parse && pattern->kind == PATTERN_WEIGHT)
            weigh(parse, pattern->scale, pattern->bonus);
        else if (parse && pattern->kind == PATTERN_VALUE)
            extend_trail(matcher, parse, (struct trail){.value = pattern->value});
    }
}

static void advance(struct matcher *matcher, const struct pattern *pattern, const struct frontier *in,
                    struct frontier *out)
{
    if (!sieve_passes(matcher->sieve, pattern) || matcher_gave_up(matcher))
        return;
    matcher->steps += 1 + in->high - in->low;
    switch (pattern->kind) {
    case PATTERN_ANYTHING:
        skip_anything(matcher, in, out);
        break;
    case PATTERN_WEIGHT:
    case PATTERN_VALUE:
        stay(matcher, pattern, in, out);
        break;
    case PATTERN_SEQUENCE:
        follow(matcher, pattern, in, out);
        break;
    case PATTERN_CHOICE:
        LIST_EACH (part, pattern->parts)
            advance(matcher, *part, in, out);
        if (pattern->is_optional)
            stay(matcher, pattern, in, out);
        break;
    case PATTERN_PERMUTATION:
        /* An inner one is tried for every subset of the outer, so its results are kept, or nesting would multiply. */
        if (matcher->open_permutations++)
            try_from_each(matcher, pattern, in, out);
        else
            permute(matcher, pattern, in, out);
        matcher->open_permutations--;
        break;
    case PATTERN_REPEAT:
        repeat(matcher, pattern, in, out);
        break;
    default:
        try_from_each(matcher, pattern, in, out);
    }
}

struct matcher *matcher_new(struct message *message, const struct grammar *grammar)
{
    struct matcher *matcher = ARENA_NEW(message->arena, struct matcher);
    *matcher =
        (struct matcher){.arena = message->arena,
                         .message = message,
                         .tokens = message->tokens.items,
                         .count = message->tokens.count,
                         .total_cost = GARBAGE_COST,
                         .sieve = sieve_new(message, grammar),
                         .known = ARENA_ARRAY(message->arena, struct page, grammar->pattern_count / PAGE_IDS + 1),
                         .anchor = UINT32_MAX,
                         .steps = message->tokens.count > MATCH_MAX_TOKENS ? MAX_STEPS + 1 : 0};
    LIST_EACH (token, message->tokens)
        matcher->total_cost += garbage_cost(token, GARBAGE_COST);
    return matcher;
}

struct sieve *matcher_sieve(struct matcher *matcher)
{
    return matcher->sieve;
}

bool matcher_run(struct matcher *matcher, const struct pattern *pattern, struct match *out)
{
    if (!sieve_passes(matcher->sieve, pattern))
        return false;
    struct frontier *in = frontier_take(matcher), *reached = frontier_take(matcher);
    offer(in, 0, nothing_yet, 0);
    advance(matcher, pattern, in, reached);
    struct parse best = {INFINITY};
    for (unsigned i = reached->low; i <= matcher->count; i++) {
        if (i < reached->high && reached->at[i].cost < best.cost)
            best = reached->at[i];
        if (i < matcher->count)
            best.cost += matcher->tokens[i].is_mark ? MARK_COST : INFINITY;
    }
    frontier_give_back(matcher, in);
    frontier_give_back(matcher, reached);
    if (isinf(best.cost))
        return false;
    *out = (struct match){fmax(TIE, 1 - best.cost / matcher->total_cost) * best.scale + best.bonus, best.trail};
    return true;
}
