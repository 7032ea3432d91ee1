#include "net/curl_pools.h"

#include "base/map.h"

#include <stdlib.h>
#include <string.h>

enum { POOL_TRANSFERS = 16, MAX_UNUSED_POOLS = 256, UNUSED_POOL_LIFE_MS = 120000 };

struct curl_pools {
    struct loop *loop;
    struct map origins;
    TAILQ_HEAD(, curl_pool) unused; /* the oldest first */
    size_t unused_count;
    struct timer expiry;
};

struct origin {
    struct curl_pools *pools;
    TAILQ_HEAD(, curl_pool) with_room; /* first the one that was left last, whose connection is the likeliest to live */
    size_t pool_count;
    char name[];
};

struct curl_pool {
    struct origin *origin;
    CURLSH *share;
    unsigned transfers, most_transfers;
    int64_t unused_since_ms;
    TAILQ_ENTRY(curl_pool) room_link, unused_link;
};

static void take_from_unused(struct curl_pool *pool)
{
    struct curl_pools *pools = pool->origin->pools;
    TAILQ_REMOVE(&pools->unused, pool, unused_link);
    pools->unused_count--;
}

static void close_pool(struct curl_pool *pool)
{
    struct origin *origin = pool->origin;
    take_from_unused(pool);
    TAILQ_REMOVE(&origin->with_room, pool, room_link);
    curl_share_cleanup(pool->share);
    free(pool);
    if (--origin->pool_count)
        return;
    map_remove(&origin->pools->origins, origin->name);
    free(origin);
}

static void close_old_pools(void *data)
{
    struct curl_pools *pools = data;
    for (struct curl_pool *oldest = TAILQ_FIRST(&pools->unused), *next; oldest; oldest = next) {
        int64_t left_ms = oldest->unused_since_ms + UNUSED_POOL_LIFE_MS - loop_now_ms(pools->loop);
        if (left_ms > 0 && pools->unused_count <= MAX_UNUSED_POOLS) {
            timer_start(&pools->expiry, pools->loop, left_ms, close_old_pools, pools);
            return;
        }
        next = TAILQ_NEXT(oldest, unused_link);
        close_pool(oldest);
    }
}

/* The name only sorts transfers into pools: libcurl still decides which connection suits which. */
static struct origin *origin_for(struct curl_pools *pools, const char *url)
{
    size_t length = strcspn(url, "/");
    length += strspn(url + length, "/");
    length += strcspn(url + length, "/?#");
    struct origin *origin = memory_zeroed(sizeof *origin + length + 1);
    memcpy(origin->name, url, length);
    struct origin *known = map_get(&pools->origins, origin->name);
    if (known) {
        free(origin);
        return known;
    }
    origin->pools = pools;
    TAILQ_INIT(&origin->with_room);
    map_put(&pools->origins, origin->name, origin);
    return origin;
}

static struct curl_pool *open_pool(struct origin *origin)
{
    struct curl_pool *pool = memory_zeroed(sizeof *pool);
    *pool = (struct curl_pool){origin, curl_share_init()};
    curl_share_setopt(pool->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    curl_share_setopt(pool->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    TAILQ_INSERT_HEAD(&origin->with_room, pool, room_link);
    origin->pool_count++;
    return pool;
}

struct curl_pool *curl_pool_join(struct curl_pools *pools, const char *url, CURL *easy)
{
    struct origin *origin = origin_for(pools, url);
    struct curl_pool *pool = TAILQ_FIRST(&origin->with_room);
    if (!pool)
        pool = open_pool(origin);
    else if (!pool->transfers)
        take_from_unused(pool);
    /* With no connection to spare, it goes behind those that have one. */
    if (++pool->transfers >= pool->most_transfers) {
        pool->most_transfers = pool->transfers;
        TAILQ_REMOVE(&origin->with_room, pool, room_link);
        if (pool->transfers < POOL_TRANSFERS)
            TAILQ_INSERT_TAIL(&origin->with_room, pool, room_link);
    }
    curl_easy_setopt(easy, CURLOPT_SHARE, pool->share);
    return pool;
}

void curl_pool_leave(struct curl_pool *pool)
{
    struct origin *origin = pool->origin;
    struct curl_pools *pools = origin->pools;
    if (pool->transfers-- < POOL_TRANSFERS)
        TAILQ_REMOVE(&origin->with_room, pool, room_link);
    TAILQ_INSERT_HEAD(&origin->with_room, pool, room_link);
    if (pool->transfers)
        return;
    pool->unused_since_ms = loop_now_ms(pools->loop);
    TAILQ_INSERT_TAIL(&pools->unused, pool, unused_link);
    pools->unused_count++;
    close_old_pools(pools);
}

struct curl_pools *curl_pools_new(struct loop *loop)
{
    struct curl_pools *pools = memory_zeroed(sizeof *pools);
    pools->loop = loop;
    TAILQ_INIT(&pools->unused);
    return pools;
}

void curl_pools_free(struct curl_pools *pools)
{
    for (struct curl_pool *pool = TAILQ_FIRST(&pools->unused), *next; pool; pool = next) {
        next = TAILQ_NEXT(pool, unused_link);
        close_pool(pool);
    }
    timer_close(&pools->expiry);
    free(pools);
}
