#include "scenario/pattern/span_regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { FIRST_STEPS = 32, GROWTH = 5, MAX_STEPS = 100000, MAX_HEAP_KIB = 4 * 1024 };

struct span_search {
    pcre2_match_data *data;
    pcre2_match_context *context;
    void (*visit)(void *user, size_t length);
    void *user;
};

static void free_code(void *code)
{
    pcre2_code_free(code);
}

struct error *span_regex_compile(struct arena *arena, const char *text, bool ignores_case,
                                 const struct span_regex **out)
{
    /* The callout reports an end, and the failure sends PCRE2 back for the next one. */
    const char *every_end = text_format(arena, "(?:%s)(?C1)(*FAIL)", text);
    uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_ANCHORED | PCRE2_DOTALL | PCRE2_NO_AUTO_POSSESS |
                       PCRE2_NEVER_BACKSLASH_C | (ignores_case ? PCRE2_CASELESS : 0);
    int fault;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)every_end, PCRE2_ZERO_TERMINATED, options, &fault, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[128];
        pcre2_get_error_message(fault, reason, sizeof reason);
        return error_new(arena, ERROR_INVALID, "not a valid regular expression: %s", reason);
    }
    arena_on_free(arena, free_code, code);
    *out = (const struct span_regex *)code;
    return NULL;
}

static int report_end(pcre2_callout_block *block, void *data)
{
    const struct span_search *search = data;
    search->visit(search->user, block->current_position);
    return 0;
}

static void free_search(void *data)
{
    struct span_search *search = data;
    pcre2_match_data_free(search->data);
    pcre2_match_context_free(search->context);
}

struct span_search *span_search_new(struct arena *arena)
{
    struct span_search *search = ARENA_NEW(arena, struct span_search);
    *search = (struct span_search){pcre2_match_data_create(1, NULL), pcre2_match_context_create(NULL)};
    pcre2_set_heap_limit(search->context, MAX_HEAP_KIB);
    pcre2_set_callout(search->context, report_end, search);
    arena_on_free(arena, free_search, search);
    return search;
}

size_t span_search_run(struct span_search *search, const struct span_regex *regex, struct slice text,
                       void (*visit)(void *user, size_t length), void *user)
{
    search->visit = visit;
    search->user = user;
    /* PCRE2 does not tell how many steps it took, only whether a limit was enough. */
    for (size_t steps = FIRST_STEPS; steps <= MAX_STEPS; steps *= GROWTH) {
        pcre2_set_match_limit(search->context, steps);
        int result = pcre2_match((const pcre2_code *)regex, (PCRE2_SPTR)text.data, text.length, 0, 0, search->data,
                                 search->context);
        if (result != PCRE2_ERROR_MATCHLIMIT)
            return result == PCRE2_ERROR_HEAPLIMIT ? 0 : steps;
    }
    return 0;
}
