/* A function as a model sees it. Tools make these, and models declare them. */
#pragma once
#include "base/json.h"

struct signature {
    const char *name, *description;
    const json *parameters;

    /* Each API's JSON for it is made once, on the loop, and kept in this arena. */
    struct arena *arena;
    struct declaration *declarations;
};
