/*
 * Where libcurl keeps its connections. It walks a whole cache at each end of a transfer, so with one cache the cost of
 * a request would grow with the number in flight. Here each origin has as many small ones as it needs. Private to this
 * folder.
 */
#pragma once
#include "base/loop.h"

#include <curl/curl.h>

struct curl_pools;
struct curl_pool;

struct curl_pools *curl_pools_new(struct loop *loop);

/* Every pool must have been left. */
void curl_pools_free(struct curl_pools *pools);

/* Makes the transfer use a pool of the address's origin. */
struct curl_pool *curl_pool_join(struct curl_pools *pools, const char *url, CURL *easy);

/* After the transfer's handle has been cleaned up. */
void curl_pool_leave(struct curl_pool *pool);
