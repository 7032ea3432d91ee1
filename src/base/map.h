/* A map from strings to pointers, in key order. A zeroed one is empty. Keys are borrowed. */
#pragma once
#include "base/arena.h"

struct map {
    void *root;
    size_t count;
};

void *map_get(const struct map *map, const char *key);

/* Returns the value that the key had before, or NULL. */
void *map_put(struct map *map, const char *key, void *value);
void map_remove(struct map *map, const char *key);

/* visit must not change the map. */
void map_each(const struct map *map, void (*visit)(void *user, const char *key, void *value), void *user);
void map_clear(struct map *map);

/* A map that is cleared when the arena is freed. */
struct map *map_new(struct arena *arena);
