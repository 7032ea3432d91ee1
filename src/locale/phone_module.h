/* What phone_module.cc exports, under this name. */
#pragma once
#include <stdbool.h>

#define PHONE_MAX_BYTES 24

struct phone_module {
    bool (*knows_region)(const char *region);
    bool (*normalize)(const char *text, const char *region, char out[PHONE_MAX_BYTES]);
    /* number is in E.164. False if it is not a valid one. */
    bool (*classify)(const char *number, char region[PHONE_MAX_BYTES], bool *is_costly);
};
