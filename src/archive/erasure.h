/* Erasing all that is kept of a customer. */
#pragma once
#include "conversation/dialog.h"

/* All are borrowed until on_done, which runs once, later. */
struct erasure_options {
    struct arena *arena;
    const struct tool_runtime *runtime;
    const struct catalog *catalog;
    struct dialog *dialog;
    const char *customer_id;
    void (*on_done)(void *user, int64_t conversation_count, const struct error *error);
    void *user;
};

/* One that fails or is cut short is finished by another. */
void erasure_begin(const struct erasure_options *options);
