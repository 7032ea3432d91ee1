#include "agent/history_time.h"

#include "base/clock.h"

#include <stdlib.h>

enum { NOTE_TOKENS = 20 };

static bool take_as_told(int64_t *told_ms, int64_t sent_at_ms)
{
    bool is_news = llabs(sent_at_ms - *told_ms) >= MINUTE_MS;
    if (is_news)
        *told_ms = sent_at_ms;
    return is_news;
}

int64_t history_count_time_note(struct history *history, int64_t sent_at_ms)
{
    return take_as_told(&history->told_time_ms, sent_at_ms) ? NOTE_TOKENS : 0;
}

static const char *format_day(struct arena *arena, struct tm local)
{
    char day[32];
    strftime(day, sizeof day, "%A, %F", &local);
    return text_copy(arena, day);
}

static const char *format_time(struct arena *arena, struct tm local)
{
    return text_format(arena, "%02d:%02d", local.tm_hour, local.tm_min);
}

void history_tell_time(struct history *history, size_t first, const char *zone, int64_t now_ms,
                       struct model_request *request)
{
    struct arena *arena = history->arena;
    struct entry *entries = history->entries.items;
    struct tm today = clock_local(zone, now_ms);
    int64_t midnight_ms =
        clock_from_local(zone, (struct tm){.tm_year = today.tm_year, .tm_mon = today.tm_mon, .tm_mday = today.tm_mday});
    size_t opening = first;
    while (opening < history->entries.count && entries[opening].sent_at_ms < midnight_ms)
        opening++;
    int64_t told_ms = opening < history->entries.count ? entries[opening].sent_at_ms : now_ms;
    request->date = text_format(arena, "Today is %s (%s).", format_day(arena, today), zone);
    request->time = format_time(arena, clock_local(zone, told_ms));
    for (size_t i = first; i < history->entries.count; i++) {
        if (!entries[i].sent_at_ms || !take_as_told(&told_ms, entries[i].sent_at_ms))
            continue;
        struct tm sent = clock_local(zone, told_ms);
        entries[i].message.time = text_format(arena, "%s, %s", format_day(arena, sent), format_time(arena, sent));
    }
}
