/* Plays one dialog test once, as a test conversation. */
#pragma once
#include "conversation/dialog.h"
#include "testing/tape.h"

struct stage {
    struct dialog *dialog;
    struct tool_runtime *runtime;
    const struct catalog *catalog;
};

/* Blocks. The errors, those of the first step that fails, point into the test. */
struct error *play_test(struct arena *arena, const struct stage *stage, const json *test, struct tape *tape,
                        const char **transcript);
