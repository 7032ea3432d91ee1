#include "base/map.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct pair {
    const char *key;
    void *value;
};

static int compare_pairs(const void *left, const void *right)
{
    return strcmp(((const struct pair *)left)->key, ((const struct pair *)right)->key);
}

static struct pair *find(const struct map *map, const char *key)
{
    struct pair **found = key ? (struct pair **)tfind(&(struct pair){.key = key}, &map->root, compare_pairs) : NULL;
    return found ? *found : NULL;
}

void *map_get(const struct map *map, const char *key)
{
    struct pair *entry = find(map, key);
    return entry ? entry->value : NULL;
}

void *map_put(struct map *map, const char *key, void *value)
{
    struct pair *added = memory_zeroed(sizeof *added);
    added->key = key;
    struct pair **found = (struct pair **)tsearch(added, &map->root, compare_pairs);
    if (!found)
        abort();
    if (*found == added)
        map->count++;
    else
        free(added);
    void *previous = (*found)->value;
    **found = (struct pair){key, value};
    return previous;
}

void map_remove(struct map *map, const char *key)
{
    struct pair *entry = find(map, key);
    if (!entry)
        return;
    tdelete(entry, &map->root, compare_pairs);
    free(entry);
    map->count--;
}

struct visitor {
    void (*visit)(void *user, const char *key, void *value);
    void *user;
};

static void visit_node(const void *node, VISIT when, void *data)
{
    const struct visitor *visitor = data;
    const struct pair *entry = *(struct pair *const *)node;
    if (when == postorder || when == leaf)
        visitor->visit(visitor->user, entry->key, entry->value);
}

void map_each(const struct map *map, void (*visit)(void *user, const char *key, void *value), void *user)
{
    twalk_r(map->root, visit_node, &(struct visitor){visit, user});
}

void map_clear(struct map *map)
{
    tdestroy(map->root, free);
    *map = (struct map){0};
}

static void clear_with_arena(void *map)
{
    map_clear(map);
}

struct map *map_new(struct arena *arena)
{
    struct map *map = ARENA_NEW(arena, struct map);
    arena_on_free(arena, clear_with_arena, map);
    return map;
}
