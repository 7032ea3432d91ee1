/* Drives libcurl's transfers from the loop. Private to this folder. */
#pragma once
#include "base/loop.h"

#include <curl/curl.h>

struct curl_pump;

/* on_done gets the transfer's CURLOPT_PRIVATE, outside every libcurl callback. */
struct curl_pump *curl_pump_new(struct loop *loop, void (*on_done)(void *transfer, CURLcode result));
void curl_pump_free(struct curl_pump *pump);

/* Neither may be called from a libcurl callback. */
void curl_pump_add(struct curl_pump *pump, CURL *easy);
void curl_pump_remove(struct curl_pump *pump, CURL *easy);
