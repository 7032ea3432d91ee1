/* What phone_module.cc exports, under this name. */
#pragma once
#include <stdbool.h>

#define PHONE_MAX_BYTES 24

struct phone_module {
    bool (*knows_region)(const char *region);
    bool (*normalize)(const char *text, const char *region, char out[PHONE_MAX_BYTES]);
};
