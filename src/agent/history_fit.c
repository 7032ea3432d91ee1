#include "agent/history_fit.h"

#include "tool/cap.h"

#include <sys/param.h>

enum { KEPT_PERCENT = 70, SHORTEST_BYTES = 1024, STORED_TOKENS_PER_TOKEN = 32 };

void entry_set_result(struct arena *arena, struct entry *entry, const json *result)
{
    entry->result = result;
    entry->message.text = json_is_string(result) ? json_slice(result) : json_print(arena, result);
    entry->tokens = model_estimate_tokens(entry->message.text);
}

/* In this request only. */
static void shorten(struct arena *arena, struct entry *entry, size_t max_bytes)
{
    max_bytes = MAX(max_bytes, SHORTEST_BYTES);
    if (entry->message.text.length <= max_bytes)
        return;
    if (entry->result) {
        entry_set_result(arena, entry, cap_result(arena, entry->result, max_bytes));
        return;
    }
    const char *start = slice_copy(arena, text_shorten(entry->message.text, max_bytes));
    entry->message.text = slice_of(text_format(arena, "%s\n[The rest of this message is too long to show.]", start));
    entry->tokens =
        model_estimate_tokens(entry->message.text) + ((int64_t)entry->message.pictures.count * MODEL_PICTURE_TOKENS);
}

static int64_t tokens_from(const struct history *history, size_t first)
{
    int64_t tokens = 0;
    for (size_t i = first; i < history->entries.count; i++)
        tokens += history->entries.items[i].tokens;
    return tokens;
}

static int64_t result_tokens_from(const struct history *history, size_t first)
{
    int64_t tokens = 0;
    for (size_t i = first; i < history->entries.count; i++)
        tokens += history->entries.items[i].result ? history->entries.items[i].tokens : 0;
    return tokens;
}

static size_t start_of_last_turn(const struct history *history)
{
    size_t start = history->entries.count - 1;
    while (start && !history->entries.items[start].turn_seq)
        start--;
    return start;
}

void history_shorten_last_turn(struct history *history)
{
    for (size_t i = start_of_last_turn(history); i < history->entries.count; i++)
        if (history->entries.items[i].message.role != MODEL_ASSISTANT)
            shorten(history->arena, &history->entries.items[i], SHORTEST_BYTES);
}

void history_withhold_last_turn(struct history *history)
{
    struct arena *arena = history->arena;
    struct entry *entries = history->entries.items;
    size_t start = start_of_last_turn(history);
    while (start && entries[start - 1].message.role == MODEL_USER)
        start--;
    for (size_t i = MAX(start, history->answered); i < history->entries.count; i++) {
        if (entries[i].result) {
            const char *note = text_format(arena, "[The call %s, but its result cannot be shown to you.]",
                                           json_get(entries[i].result, "error") ? "gave an error" : "succeeded");
            entry_set_result(arena, &entries[i], json_new_text(arena, note));
        } else if (entries[i].message.role != MODEL_TOOL && !entries[i].message.calls.count) {
            entries[i].message.text =
                slice_of(entries[i].message.role == MODEL_USER ? "[This message cannot be shown to you.]" : "");
            entries[i].message.pictures.count = entries[i].message.hidden_pictures = 0;
            entries[i].tokens = model_estimate_tokens(entries[i].message.text);
        }
    }
}

/* Earlier turns get the same bytes each time, so that the provider's cache still hits. */
static void shorten_the_long(struct history *history, size_t last_turn, int64_t budget)
{
    for (size_t i = 0; i < history->entries.count; i++) {
        struct entry *entry = &history->entries.items[i];
        int64_t stored_tokens = entry->tokens;
        bool cannot_fit = entry->message.role == MODEL_USER && stored_tokens > budget;
        if (i < last_turn && (entry->result || cannot_fit)) {
            shorten(history->arena, entry, SHORTEST_BYTES);
            /* Every turn still loads it whole, and that must stay bounded. */
            entry->tokens = MAX(entry->tokens, MIN(stored_tokens / STORED_TOKENS_PER_TOKEN, budget / 4));
        } else if (cannot_fit) {
            shorten(history->arena, entry, entry->message.text.length * MAX(budget, 0) / 2 / stored_tokens);
        }
    }
}

/* The earliest turn at which at least this many tokens have gone, or else the last turn. */
static size_t find_cut(const struct history *history, int64_t excess)
{
    size_t cut = 0;
    for (size_t i = 0; i < history->entries.count; excess -= history->entries.items[i++].tokens) {
        if (!history->entries.items[i].turn_seq)
            continue;
        cut = i;
        if (excess <= 0)
            break;
    }
    return cut;
}

size_t history_fit(struct history *history, int64_t budget)
{
    if (!history->entries.count || tokens_from(history, 0) <= budget)
        return 0;
    size_t last_turn = start_of_last_turn(history);
    shorten_the_long(history, last_turn, budget);
    /* This turn's results may push earlier turns out of half the room, and are themselves shortened past that. */
    int64_t results = result_tokens_from(history, last_turn);
    int64_t needed = tokens_from(history, 0) - MAX(0, results - (budget / 2));
    size_t first = needed > budget ? find_cut(history, needed - (budget * KEPT_PERCENT / 100)) : 0;
    int64_t room = MAX(0, budget - (tokens_from(history, first) - results));
    for (size_t i = last_turn; room < results && i < history->entries.count; i++) {
        struct entry *entry = &history->entries.items[i];
        if (entry->result)
            shorten(history->arena, entry, entry->message.text.length * room / results);
    }
    return first;
}
