#include "scenario/pattern/word_index.h"

#include <stdlib.h>

static int compare(const void *left_item, const void *right_item)
{
    const struct posting *left = left_item, *right = right_item;
    if (left->key != right->key)
        return left->key < right->key ? -1 : 1;
    return (left->phrase > right->phrase) - (left->phrase < right->phrase);
}

void postings_sort(struct postings *postings)
{
    if (postings->list.count)
        qsort(postings->list.items, postings->list.count, sizeof(struct posting), compare);
}

struct postings postings_find(const struct postings *postings, uint64_t key)
{
    struct posting *items = postings->list.items;
    size_t low = 0, count = 0;
    for (size_t high = postings->list.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    while (low + count < postings->list.count && items[low + count].key == key)
        count++;
    return (struct postings){{count ? items + low : NULL, count}};
}
