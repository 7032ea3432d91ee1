/* The audio of fixed phrases, in memory. The one that was used longest ago makes room. */
#pragma once
#include "base/map.h"
#include "base/text.h"

#include <sys/queue.h>

enum { PHRASE_CACHE_MAX_BYTES = 32 * 1024 * 1024 };

struct phrase_cache {
    struct map entries;
    TAILQ_HEAD(, cached_phrase) by_use;
    size_t bytes;
};

/* Lives as long as the arena. */
struct phrase_cache *phrase_cache_new(struct arena *arena);

/* Empty if there is none. Valid until the next put. */
struct slice phrase_cache_get(struct phrase_cache *cache, const char *key);

/* Copies both. */
void phrase_cache_put(struct phrase_cache *cache, const char *key, struct slice audio);
