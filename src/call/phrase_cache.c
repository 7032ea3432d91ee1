#include "call/phrase_cache.h"

#include <stdlib.h>
#include <string.h>

struct cached_phrase {
    TAILQ_ENTRY(cached_phrase) link;
    struct slice audio;
    char key[]; /* the audio follows it */
};

static void shrink(struct phrase_cache *cache, size_t max_bytes)
{
    for (struct cached_phrase *oldest = TAILQ_FIRST(&cache->by_use), *next; cache->bytes > max_bytes; oldest = next) {
        next = TAILQ_NEXT(oldest, link);
        TAILQ_REMOVE(&cache->by_use, oldest, link);
        map_remove(&cache->entries, oldest->key);
        cache->bytes -= oldest->audio.length;
        free(oldest);
    }
}

static void clear(void *cache)
{
    shrink(cache, 0);
}

struct phrase_cache *phrase_cache_new(struct arena *arena)
{
    struct phrase_cache *cache = ARENA_NEW(arena, struct phrase_cache);
    TAILQ_INIT(&cache->by_use);
    arena_on_free(arena, clear, cache);
    return cache;
}

struct slice phrase_cache_get(struct phrase_cache *cache, const char *key)
{
    struct cached_phrase *entry = map_get(&cache->entries, key);
    if (!entry)
        return (struct slice){0};
    TAILQ_REMOVE(&cache->by_use, entry, link);
    TAILQ_INSERT_TAIL(&cache->by_use, entry, link);
    return entry->audio;
}

void phrase_cache_put(struct phrase_cache *cache, const char *key, struct slice audio)
{
    if (!audio.length || map_get(&cache->entries, key))
        return;
    size_t key_bytes = strlen(key) + 1;
    struct cached_phrase *entry = memory_zeroed(sizeof *entry + key_bytes + audio.length);
    entry->audio = (struct slice){memcpy(entry->key + key_bytes, audio.data, audio.length), audio.length};
    map_put(&cache->entries, memcpy(entry->key, key, key_bytes), entry);
    TAILQ_INSERT_TAIL(&cache->by_use, entry, link);
    cache->bytes += audio.length;
    shrink(cache, PHRASE_CACHE_MAX_BYTES);
}
