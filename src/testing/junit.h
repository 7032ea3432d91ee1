/* Test results as the JUnit XML that CI servers read. */
#pragma once
#include "base/buffer.h"

/* Zero it and set the arena of cases. */
struct junit {
    struct buffer cases;
    size_t passed, failed;
};

/* failure is NULL for a test that passed. */
void junit_add(struct junit *junit, const char *name, const char *failure);
struct slice junit_finish(const struct junit *junit);
