#include "base/map.h"
#include "document/reader/pdf.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAME_LINE_POINTS = 2, MAX_UNNUMBERED_PAGES = 30 };

/* The top or the bottom line of a page, where it stands apart from the rest. */
struct edge {
    LIST(struct run *) runs;
    int *repeats[2]; /* the pages that have it as it is, and with their own number in it */
};

struct edges {
    struct arena *arena;
    struct map *counts;
    LIST(struct edge) list;
};

static const char *without_page_number(struct arena *arena, const char *text, int page)
{
    for (const char *at = text; *at; at++) {
        char *end;
        if (!isdigit((unsigned char)*at) || (at > text && isdigit((unsigned char)at[-1])))
            continue;
        long behind = page - strtol(at, &end, 10);
        if (behind >= 0 && behind <= MAX_UNNUMBERED_PAGES)
            return text_format(arena, "%.*s#%ld%s", (int)(at - text), text, behind, end);
    }
    return text;
}

static void count_edge(struct edges *edges, struct edge edge)
{
    struct arena *arena = edges->arena;
    struct buffer text = {.arena = arena};
    LIST_EACH (run, edge.runs)
        buffer_join(&text, " ", (*run)->text);
    const struct run *first = edge.runs.items[0];
    for (int i = 0; i < 2; i++) {
        const char *words = i ? without_page_number(arena, buffer_text(&text), first->page) : buffer_text(&text);
        const char *key = text_format(arena, "%d %.0f %s", i, first->box.bottom / 4, words);
        if (!(edge.repeats[i] = map_get(edges->counts, key)))
            map_put(edges->counts, key, edge.repeats[i] = ARENA_NEW(arena, int));
        ++*edge.repeats[i];
    }
    LIST_PUSH(arena, edges->list, edge);
}

/* upwards is 1 for the top of the page, and -1 for its bottom. */
static void find_edge(struct edges *edges, struct run *runs, size_t count, float upwards)
{
    float outermost = -INFINITY, next = -INFINITY;
    for (size_t i = 0; i < count; i++)
        outermost = fmaxf(outermost, upwards * runs[i].box.bottom);
    struct edge edge = {0};
    for (size_t i = 0; i < count; i++) {
        if (upwards * runs[i].box.bottom > outermost - SAME_LINE_POINTS)
            LIST_PUSH(edges->arena, edge.runs, &runs[i]);
        else
            next = fmaxf(next, upwards * runs[i].box.bottom);
    }
    if (edge.runs.count && edge.runs.count < count && outermost - next > 1.5F * edge.runs.items[0]->size)
        count_edge(edges, edge);
}

struct runs pdf_take_running_heads(struct arena *arena, struct runs *runs, int page_count)
{
    struct run *items = runs->list.items;
    struct edges edges = {.arena = arena, .counts = map_new(arena)};
    for (size_t start = 0, end = 0; start < runs->list.count; start = end) {
        while (end < runs->list.count && items[end].page == items[start].page)
            end++;
        find_edge(&edges, items + start, end - start, 1);
        find_edge(&edges, items + start, end - start, -1);
    }
    struct runs heads = {0};
    struct map *taken = map_new(arena);
    LIST_EACH (edge, edges.list) {
        int pages = *edge->repeats[*edge->repeats[1] > *edge->repeats[0]];
        for (size_t i = 0; pages > 1 && pages * 3 > page_count && i < edge->runs.count; i++) {
            struct run *run = edge->runs.items[i];
            bool is_same_everywhere = pages == *edge->repeats[0] || !strpbrk(run->text, "0123456789");
            if (is_same_everywhere && !map_put(taken, run->text, run))
                LIST_PUSH(arena, heads.list, *run);
            run->page = 0;
        }
    }
    size_t kept = 0;
    LIST_EACH (run, runs->list)
        if (run->page)
            items[kept++] = *run;
    runs->list.count = kept;
    return heads;
}
